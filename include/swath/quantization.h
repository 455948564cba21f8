// What makes a convolution an integer one.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "swath/tensor.h"

namespace swath {

/// How an int32 sum is scaled and rounded.
enum class Rounding : std::uint8_t {
  kOnnx,    ///< By a float32 factor, with ties to even.
  kTflite,  ///< By a fixed-point multiplier, rounding twice, as LiteRT's reference kernels do.
  kTfliteSingle,  ///< By the same multiplier, rounding once with ties up.
};

/// A real value is scale * (integer - zero point). Each list has one entry, or one for each output
/// channel.
struct Quantization {
  /// uint8 or int8. With float32 the convolution is hybrid: its output is float32 too, and each
  /// image is quantised as it comes.
  DType input_dtype = DType::kUInt8;
  float input_scale = 1;
  std::int32_t input_zero_point = 0;

  std::vector<float> weight_scales{1};
  std::vector<std::int32_t> weight_zero_points{0};

  /// uint8 or int8, or int32 for the sums themselves.
  DType output_dtype = DType::kInt32;
  float output_scale = 1;
  std::int32_t output_zero_point = 0;
  /// A clamp of the output's integers.
  std::optional<std::int32_t> output_min;
  std::optional<std::int32_t> output_max;

  Rounding rounding = Rounding::kOnnx;
  /// If given, multiplier * 2^(shift - 31) stands in for the three scales, under either of
  /// TFLite's roundings.
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> shifts;
};

}  // namespace swath
