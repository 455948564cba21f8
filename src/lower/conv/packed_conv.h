// A convolution with its weights packed, ready to be given an algorithm for any input shape.
#pragma once

#include <vector>

#include "ir/ops/windowed.h"
#include "lower/conv/algorithm.h"
#include "lower/conv/narrow_product.h"
#include "lower/conv/winograd_scheme.h"
#include "lower/tiles/weights.h"

namespace swath::lower {

class PackedConv {
 public:
  // The tensors are float32 and not empty. The target and the pool must outlive this.
  PackedConv(const Target& target, PagePool& pool, const ir::Conv& op, const Tensor& weights,
             const Tensor& bias);

  // The weights as they were given.
  Tensor weights() const;

  const float* bias() const { return bias_.data(); }

  // The algorithm that the cost model finds fastest, whatever the number of threads. It refers to
  // this object. A first use of Winograd's or of tiles packs the filters anew, so calls must not
  // overlap.
  std::unique_ptr<ConvAlgorithm> algorithm_for(const Shape& input, const Shape& output,
                                               bool data_has_zeros);

 private:
  // All of an ordinary convolution's taps, or one class of a transposed one's.
  struct Part {
    Layout taps;  // In the dense weights.
    Filters filters;
    std::unique_ptr<NarrowProduct> narrow;
    WinogradCache winograd;
    std::unique_ptr<TileWeights> split;
  };

  std::unique_ptr<ConvAlgorithm> choose(const Geometry& geometry, Part& part, bool data_has_zeros);

  const Target& target_;
  PagePool& pool_;
  ir::Conv op_;
  Shape weights_shape_;
  bool is_depthwise_;
  std::vector<Part> parts_;
  std::vector<float> bias_;  // Padded to whole vectors.
};

}  // namespace swath::lower
