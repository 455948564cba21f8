#include "ir/quantization.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "base/errors.h"

namespace swath::ir {
namespace {

constexpr int kFractionBits = 31;

void expect_multiplier(double real) {
  if (!std::isfinite(static_cast<float>(real)) || real < 0) {
    throw malformed("scales must be positive and finite, but they give the multiplier {}", real);
  }
}

}  // namespace

FixedPoint FixedPoint::of(double real) {
  expect_multiplier(real);
  int shift = 0;
  int64_t multiplier = std::llround(std::ldexp(std::frexp(real, &shift), kFractionBits));
  if (multiplier == int64_t{1} << kFractionBits) {
    multiplier /= 2;
    ++shift;
  }
  if (shift < kShifts.begin) return {};
  // Any sum but zero saturates long before the largest shift.
  return {static_cast<std::int32_t>(multiplier), std::min<int>(shift, kShifts.end - 1)};
}

Requantization Requantization::of(Rounding rounding, std::span<const double> reals,
                                  int zero_point) {
  Requantization result{.rounding = rounding, .zero_point = zero_point};
  for (const double real : reals) {
    expect_multiplier(real);
    if (rounding == Rounding::kOnnx) {
      result.factors.push_back(static_cast<float>(real));
    } else {
      result.multipliers.push_back(FixedPoint::of(real));
    }
  }
  return result;
}

Requantization Requantization::of_product(Rounding rounding, float input_scale,
                                          std::span<const float> weight_scales, float output_scale,
                                          int zero_point) {
  std::vector<double> reals;
  for (const float weight_scale : weight_scales) {
    reals.push_back(rounding == Rounding::kOnnx
                        ? input_scale * weight_scale / output_scale
                        : double{input_scale} * weight_scale / output_scale);
  }
  return of(rounding, reals, zero_point);
}

void Requantization::clamp(double least, double most, float scale) {
  const auto quantized = [&](double bound) {
    const float steps = static_cast<float>(bound) / scale;
    const float rounded = rounding == Rounding::kOnnx ? std::nearbyint(steps) : std::round(steps);
    return static_cast<int>(
        std::fmin(std::fmax(rounded + static_cast<float>(zero_point), low), high));
  };
  std::tie(low, high) = std::pair(quantized(std::min(least, most)), quantized(most));
}

Requantization Averaging::of(int64_t count) const {
  count = std::max<int64_t>(count, 1);
  if (rule == Rule::kOnnx) {
    const double factor = from_scale / (to_scale * static_cast<float>(count));
    return Requantization::of(Rounding::kOnnx, {&factor, 1}, to_zero_point);
  }
  const int bits = std::bit_width(static_cast<std::uint64_t>(count)) - 1;
  if (rule == Rule::kNearest) {
    // A multiplier just above 1 / count moves each tie, and nothing else, away from zero.
    const auto multiplier = static_cast<std::int32_t>((int64_t{1} << (30 + bits)) / count + 1);
    return {Rounding::kTfliteSingle, {}, {{multiplier, 1 - bits}}, to_zero_point};
  }
  const auto [multiplier, shift] = FixedPoint::of(double{from_scale} / to_scale);
  const int extra = std::min(bits, kFractionBits + shift);
  const auto divided = static_cast<std::int32_t>((int64_t{multiplier} << extra) / count);
  return {Rounding::kTflite, {}, {{divided, shift - extra}}, to_zero_point};
}

}  // namespace swath::ir
