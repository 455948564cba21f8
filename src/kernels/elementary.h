// Elementary functions of vectors, right for every input, NaN and the infinities included.
// The polynomials are minimax fits, each stated with its largest error before rounding.
#pragma once

#include <limits>
#include <numbers>

#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

inline constexpr int kMantissaBits = 23;
inline constexpr int kExponentBias = 127;
inline constexpr float kLog2E = std::numbers::log2e_v<float>;

// ln 2 in two parts, of which the first times a small integer is exact.
inline constexpr float kLn2High = 0.693359375F;
inline constexpr float kLn2Low = -2.12194440e-4F;

// Adding this rounds a small number to an integer, and leaves it in the low bits with the bias.
inline constexpr float kRounder = 0x1.8p23F + kExponentBias;

// first + x * (rest...)
template <typename... Rest>
HWY_INLINE Vector polynomial(Vector x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(first);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, splat(first));
  }
}

// 2^n from n + kRounder. It is 0 for n = -127, and infinite for n = 128.
HWY_INLINE Vector power_of_two(Vector rounded) {
  return hn::BitCast(Floats{}, hn::ShiftLeft<kMantissaBits>(hn::BitCast(Integers{}, rounded)));
}

// 2^(x * factor) + addend, where that exponent is between -127 and 128. Relative error 1e-7.
HWY_INLINE Vector exp2_of_product(Vector x, Vector factor, Vector addend) {
  const Vector rounded = hn::MulAdd(x, factor, splat(kRounder));
  const Vector fraction = hn::MulAdd(x, factor, splat(kRounder) - rounded);
  const Vector of_fraction = polynomial(fraction, 1.0F, 0.693147004F, 0.240222424F, 0.0555073358F,
                                        0.00967151299F, 0.00132647273F);
  return hn::MulAdd(power_of_two(rounded), of_fraction, addend);
}

// e^x as 2^n * (1 + excess). Relative error of the excess 2e-8.
struct SplitExponential {
  HWY_INLINE explicit SplitExponential(Vector x) {
    n = hn::MulAdd(x, splat(kLog2E), splat(kRounder)) - splat(kRounder);
    const Vector r = hn::NegMulAdd(n, splat(kLn2Low), hn::NegMulAdd(n, splat(kLn2High), x));
    const Vector tail =
        polynomial(r, 0.49999997F, 0.166665435F, 0.0416672006F, 0.008366514F, 0.00138825225F);
    excess = hn::MulAdd(r * r, tail, r);
  }

  Vector n;
  Vector excess;
};

HWY_INLINE Vector exp(Vector x) {
  const SplitExponential split(clamp(x, splat(-104), splat(89)));
  // 2^n comes in two halves, since near the ends of the range it is no float itself.
  const Vector half = hn::MulAdd(split.n, splat(0.5F), splat(kRounder));
  const Vector other_half = split.n - (half - splat(kRounder)) + splat(kRounder);
  return (split.excess + splat(1)) * power_of_two(half) * power_of_two(other_half);
}

// For x <= 0, where one power of two is enough. What would be a denormal comes out as 0.
HWY_INLINE Vector exp_of_negative(Vector x) {
  const SplitExponential split(at_least(x, splat(-88)));
  return (split.excess + splat(1)) * power_of_two(split.n + splat(kRounder));
}

// e^x - 1 for x <= 0, without cancellation near 0.
HWY_INLINE Vector expm1_of_negative(Vector x) {
  const SplitExponential split(at_least(x, splat(-20)));
  const Vector scale = power_of_two(split.n + splat(kRounder));
  return hn::MulAdd(scale, split.excess, scale - splat(1));
}

// ln((1 + s) / (1 - s)) for |s| <= 1/3, by its series. Relative error 2e-8.
HWY_INLINE Vector log_of_ratio(Vector s) {
  return s * polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13);
}

HWY_INLINE Vector log(Vector x) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  // x = 2^n * m, with m between sqrt(1/2) and sqrt(2).
  const auto bits = hn::BitCast(Integers{}, x);
  const auto lowest = hn::BitCast(Integers{}, splat(std::numbers::sqrt2_v<float> / 2));
  const auto exponent = hn::ShiftRight<kMantissaBits>(bits - lowest);
  const Vector m = hn::BitCast(Floats{}, bits - hn::ShiftLeft<kMantissaBits>(exponent));
  const Vector n = hn::ConvertTo(Floats{}, exponent);
  const Vector of_m = log_of_ratio((m - splat(1)) / (m + splat(1)));
  const Vector result = hn::MulAdd(n, splat(kLn2High), hn::MulAdd(n, splat(kLn2Low), of_m));
  const Vector of_other =
      hn::IfThenElse(x == zero(), splat(-kInfinity), hn::Sqrt(x));  // NaN or Inf
  return hn::IfThenElse(hn::And(x > zero(), x < splat(kInfinity)), result, of_other);
}

// For x >= 0.
HWY_INLINE Vector log_of_one_plus(Vector x) {
  return hn::IfThenElse(x < splat(1), log_of_ratio(x / (x + splat(2))), log(x + splat(1)));
}

// 1 + e^-x, which sigmoid and SiLU divide by.
HWY_INLINE Vector logistic_denominator(Vector x) {
  return exp2_of_product(clamp(x, splat(-88.7F), splat(87)), splat(-kLog2E), splat(1));
}

HWY_INLINE Vector tanh(Vector x) {
  const Vector excess = expm1_of_negative(hn::Abs(x) * splat(-2));
  return hn::CopySign(excess / (excess + splat(2)), x);
}

HWY_INLINE Vector softplus(Vector x) {
  const Vector small = exp(hn::Neg(hn::Abs(x)));
  return at_least(x, zero()) + log_of_ratio(small / (small + splat(2)));
}

// The standard normal distribution's mass above |x|. Absolute error 2e-7.
HWY_INLINE Vector normal_tail(Vector x) {
  const Vector exponent =
      polynomial(at_most(hn::Abs(x), splat(14)), -0.999999523F, -1.15112889F, -0.459014028F,
                 -0.0530703701F, 0.00785383303F, -0.000699171855F, 2.50348039e-05F);
  return exp2_of_product(at_least(exponent, splat(-127)), splat(1), zero());
}

HWY_INLINE Vector gelu(Vector x) {
  const Vector tail = normal_tail(x);
  return x * hn::IfThenElse(x < zero(), tail, splat(1) - tail);
}

HWY_INLINE Vector erf(Vector x) {
  const Vector near_zero = x * polynomial(x * x, 1.12837911F, -0.376123548F, 0.112804115F,
                                          -0.0267177075F, 0.00492478954F, -0.000566015602F);
  const Vector tail = normal_tail(x * splat(std::numbers::sqrt2_v<float>));
  const Vector far_out = hn::CopySign(hn::NegMulAdd(tail, splat(2), splat(1)), x);
  return hn::IfThenElse(hn::Abs(x) < splat(1), near_zero, far_out);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
