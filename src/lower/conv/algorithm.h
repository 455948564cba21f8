// A way to compute a convolution's sums. What comes before and after them is the stage's business.
#pragma once

#include <memory>
#include <string>

#include "lower/conv/filters.h"
#include "lower/geometry.h"

namespace swath::lower {

// output = min(max(convolve(data) + bias + residual, low), high)
struct ConvOperands {
  View data;
  View output;
  View residual;  // Without data if there is none.
  const float* bias = nullptr;
  kernels::Finish clamp;
  int zero_point = 0;  // Of integer data.

  kernels::Finish finish(int64_t residual_offset, int64_t residual_stride) const {
    const kernels::Finish all{residual.floats(), residual_stride, clamp.low, clamp.high};
    return all.advanced(residual_offset);
  }
};

// Each function has the contract of its namesake in Stage.
class ConvAlgorithm {
 public:
  virtual ~ConvAlgorithm() = default;

  virtual std::string name() const = 0;
  virtual bool accepts_data(const Layout& layout) const { return layout.has_adjacent_channels(); }
  virtual int pieces_read() const { return 0; }
  virtual bool can_write_pieces() const { return false; }
  virtual int64_t grain(int axis) const = 0;
  virtual Box footprint(const Box& box) const = 0;
  virtual Work work(const Box& box) const = 0;
  virtual void reserve(const Box& box, Scratch& scratch) const = 0;
  virtual void run(const Box& box, const ConvOperands& operands, Scratch scratch) const = 0;
};

}  // namespace swath::lower
