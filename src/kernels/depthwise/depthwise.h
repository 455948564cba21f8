// Windows that keep the channels in their vectors: pooling, and convolution that is depthwise or
// has small groups.
#pragma once

#include <cstdint>
#include <span>

#include "base/range.h"
#include "kernels/finish.h"

namespace swath::kernels {

// One row of output pixels. The window's other axes are unrolled into `rows`.
//
//   output[x][c] = finish(combination, over each row and tap whose column is in `valid`, of
//                         input[row.input_offset + column * input_stride + c])
//   column = first_column + x * stride + tap * dilation
struct DepthwiseArgs {
  enum class Combination : std::uint8_t {
    kWeighted,  // bias[c] + sum of input * weights[row.first_tap + tap][c]
    kAverage,   // sum of input, divided by divisors[x]
    kMax,
  };

  struct Row {
    int64_t input_offset = 0;
    int64_t first_tap = 0;
  };

  Combination combination = Combination::kWeighted;
  int64_t pixels = 0;
  int64_t channels = 0;

  const float* input = nullptr;
  int64_t input_stride = 0;
  std::span<const Row> rows;
  int64_t first_column = 0;
  Range valid;

  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;

  // A weighted output also sums over the members of its group of channels, each with weights of its
  // own. The size divides both a vector and the channels.
  int64_t group_size = 1;

  // Each vector of channels has its weights together, as [tap][member][lane], and the next one's
  // begin `weights_stride` later. Both these and the bias are padded to whole vectors.
  const float* weights = nullptr;
  int64_t weights_stride = 0;
  const float* bias = nullptr;
  const float* divisors = nullptr;

  float* output = nullptr;
  int64_t output_stride = 0;
  Finish finish;
};

}  // namespace swath::kernels
