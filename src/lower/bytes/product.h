// The two algorithms of integer convolution, dense and depthwise.

#pragma once

#include <memory>

#include "lower/bytes/weights.h"
#include "lower/conv/algorithm.h"
#include "lower/geometry.h"

namespace swath::lower {

// A kernel multiplies the inputs as they are stored, so its bias makes up for their zero point:
//   sum((x - z) * w) + bias = sum(x * w) + (bias - z * sum(w))
// with z itself in the padding.
class WordFilters {
 public:
  // `finish` must outlive this. The bias is ready for `usual_zero_point`.
  WordFilters(const Target& target, WordWeights weights, std::span<const std::int32_t> bias,
              int usual_zero_point, const kernels::ByteFinish& finish);

  const WordWeights& weights() const { return weights_; }
  const kernels::ByteKernels::Product& product() const;
  const kernels::ByteFinish& finish() const { return finish_; }

  std::span<std::int32_t> take_bias(Scratch& scratch) const {
    return scratch.take<std::int32_t>(std::ssize(bias_));
  }
  // May use `memory`, which `take_bias` gives.
  const std::int32_t* bias_for(int zero_point, std::span<std::int32_t> memory) const;

  // All but the input and the output.
  kernels::WordDotArgs args_for(const Filters::Panel& panel, const std::int32_t* bias) const;

 private:
  int64_t place_of(int64_t filter) const;
  void shift_bias(std::span<std::int32_t> bias, int by) const;

  const Target& target_;
  WordWeights weights_;
  int zero_point_;
  std::vector<std::int32_t> bias_;  // Each group is padded to whole vectors.
  const kernels::ByteFinish& finish_;
};

// The order that the algorithm for this window needs. `weights` is [outputs, channels, taps...].
WordOrder word_order(const ir::Window& window, int64_t groups, std::span<const int64_t> weights,
                     int64_t per_word);

std::unique_ptr<ConvAlgorithm> make_word_product(const Target& target, const Geometry& geometry,
                                                 const WordFilters& filters);

}  // namespace swath::lower
