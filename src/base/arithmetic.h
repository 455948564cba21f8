// Integer arithmetic on sizes. Sizes come from files, so sums and products of them are checked.
#pragma once

#include <cstdint>
#include <span>

namespace swath {

using std::int64_t;

// The most axes that a tensor may have.
inline constexpr int kMaxRank = 8;

// These throw an Error of kind kLimit where the result does not fit.
int64_t checked_add(int64_t a, int64_t b);
int64_t checked_multiply(int64_t a, int64_t b);
int64_t checked_product(std::span<const int64_t> factors);

// These round towards an infinity for any sign of `value`. `divisor` is positive.
constexpr int64_t floor_div(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr int64_t ceil_div(int64_t value, int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}
constexpr int64_t round_up(int64_t value, int64_t divisor) {
  return ceil_div(value, divisor) * divisor;
}

}  // namespace swath
