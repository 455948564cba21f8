#include "kernels/estimate.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace swath::kernels {

bool Estimate::admits(float actual) const {
  if (std::isnan(value)) return std::isnan(actual);
  if (actual == static_cast<float>(value)) return true;
  return std::isfinite(value) && std::isfinite(actual) && std::abs(actual - value) <= tolerance;
}

void Sum::add(double term) {
  value_ += term;
  if (std::isfinite(term)) magnitude_ += std::abs(term);
  ++terms_;
}

Estimate Sum::estimate(std::int64_t further_roundings) const {
  const double error = static_cast<double>(terms_ + further_roundings) * kRounding;
  return {value_, magnitude_ * error / (1 - error)};
}

double minimum(double a, double b) { return std::isnan(b) ? b : std::min(a, b); }
double maximum(double a, double b) { return std::isnan(b) ? b : std::max(a, b); }
double clamped(double value, double low, double high) { return minimum(maximum(value, low), high); }

std::vector<Estimate> unchanged(std::span<const float> values) {
  std::vector<Estimate> estimates(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) estimates[i].value = values[i];
  return estimates;
}

::testing::AssertionResult matches(std::span<const float> actual,
                                   std::span<const Estimate> expected) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (expected[i].admits(actual[i])) continue;
    return ::testing::AssertionFailure()
           << "element " << i << " of " << actual.size() << " is " << actual[i] << ", not within "
           << expected[i].tolerance << " of " << expected[i].value;
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult same_bits(std::span<const float> actual,
                                     std::span<const float> expected) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::bit_cast<std::uint32_t>(actual[i]) == std::bit_cast<std::uint32_t>(expected[i]))
      continue;
    return ::testing::AssertionFailure() << "element " << i << " of " << actual.size() << " is "
                                         << actual[i] << ", not " << expected[i];
  }
  return ::testing::AssertionSuccess();
}

}  // namespace swath::kernels
