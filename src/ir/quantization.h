// How int32 sums become bytes, in each format's own rounding.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/range.h"
#include "swath/quantization.h"

namespace swath::ir {

inline constexpr Range kByteValues{0, 256};
// An int8 tensor runs as uint8, with this added to its elements and its zero point.
inline constexpr int kSignOffset = 128;

// multiplier * 2^(shift - 31)
struct FixedPoint {
  std::int32_t multiplier = 0;
  int shift = 0;

  static constexpr Range kShifts{-31, 31};

  // As TFLite rounds it. Throws an Error of kind kMalformed unless it is finite and not negative.
  static FixedPoint of(double real);

  bool operator==(const FixedPoint&) const = default;
};

// A uint8 value is min(max(round(sum * multiplier) + zero_point, low), high).
struct Requantization {
  Rounding rounding = Rounding::kOnnx;
  // One for each channel, or one for all: factors for ONNX's rounding, and otherwise multipliers.
  std::vector<float> factors;
  std::vector<FixedPoint> multipliers;
  int zero_point = 0;
  int low = 0;
  int high = kByteValues.end - 1;

  // With these multipliers, in the form that the rounding takes.
  static Requantization of(Rounding rounding, std::span<const double> reals, int zero_point);

  // With sx * sw / sy for each weight scale, worked out in the format's own precision.
  static Requantization of_product(Rounding rounding, float input_scale,
                                   std::span<const float> weight_scales, float output_scale,
                                   int zero_point);

  // Narrows the result to the real values between the bounds, which may be infinite.
  void clamp(double least, double most, float scale);

  std::size_t size() const { return factors.size() + multipliers.size(); }
  bool operator==(const Requantization&) const = default;
};

// How the sum of some bytes, each less `from_zero_point`, becomes their mean.
struct Averaging {
  enum class Rule : std::uint8_t {
    kOnnx,        // By the factor from_scale / (to_scale * count).
    kTfliteMean,  // By a multiplier that is divided by the count in fixed point.
    kNearest,     // With no change of scale, and ties away from zero.
  };

  Rule rule = Rule::kOnnx;
  float from_scale = 1;
  int from_zero_point = 0;
  float to_scale = 1;
  int to_zero_point = 0;

  Requantization of(int64_t count) const;

  bool operator==(const Averaging&) const = default;
};

}  // namespace swath::ir
