// What a kernel should give: a value computed in double, and how far rounding can move it.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace swath::kernels {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// The largest relative error of one rounding to float.
inline constexpr double kRounding = 0x1p-24;

struct Estimate {
  double value = 0;
  double tolerance = 0;

  // NaN and the infinities admit only themselves.
  bool admits(float actual) const;
};

// In any order, a sum of n rounded products is within n roundings of the sum of their magnitudes.
class Sum {
 public:
  void add(double term);
  Estimate estimate(std::int64_t further_roundings = 0) const;

 private:
  double value_ = 0;
  double magnitude_ = 0;
  std::int64_t terms_ = 0;
};

// These pass on a NaN from either side.
double minimum(double a, double b);
double maximum(double a, double b);
double clamped(double value, double low, double high);

// Expects each element to stay as it is. A test overwrites those that the kernel should write, so
// that the gaps between them are checked too.
std::vector<Estimate> unchanged(std::span<const float> values);

::testing::AssertionResult matches(std::span<const float> actual,
                                   std::span<const Estimate> expected);
::testing::AssertionResult same_bits(std::span<const float> actual,
                                     std::span<const float> expected);

}  // namespace swath::kernels
