// An integer convolution with its weights packed, ready to give a stage for any input shape.

#pragma once

#include <memory>
#include <optional>

#include "ir/ops/windowed.h"
#include "lower/bytes/finish.h"
#include "lower/bytes/product.h"
#include "lower/conv/winograd_scheme.h"
#include "lower/tiles/weights.h"

namespace swath::lower {

class PackedIntegerConv {
 public:
  // The weights are not empty. The target and the pool must outlive this.
  PackedIntegerConv(const Target& target, PagePool& pool, const ir::Conv& op, const Tensor& weights,
                    const Tensor& bias, const Tensor& weight_zero_points, int usual_zero_point);

  // The weights as they were given.
  Tensor weights() const;

  // Takes the data and its zero points, and refers to this object. Calls must not overlap.
  std::unique_ptr<Stage> stage_for(const Shape& input, const Shape& output);

 private:
  // All taps, or one class of a transposed convolution's.
  struct Part {
    Layout taps;
    WordFilters words;
    std::unique_ptr<TileWeights> tiles;
    WinogradCache winograd;
  };

  std::unique_ptr<ConvAlgorithm> choose(const Geometry& geometry, Part& part);

  const Target& target_;
  PagePool& pool_;
  ir::Conv op_;
  DType weights_dtype_;
  Shape weights_shape_;
  std::vector<std::int32_t> zero_points_;
  std::optional<PackedFinish> finish_;
  bool fits_in_quads_ = false;
  std::vector<Part> parts_;
};

}  // namespace swath::lower
