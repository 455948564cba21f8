// The roundings of quantised arithmetic, in integers that are wide enough never to overflow.

#pragma once

#include "ir/quantization.h"

namespace swath::reference {

int64_t scale(int64_t x, ir::FixedPoint by, Rounding rounding);

// `sum` wraps around to int32 first.
int64_t requantize(int64_t sum, const ir::Requantization& rule, int64_t channel = 0);

// Of `count` bytes with this sum.
inline int64_t average(int64_t sum, int64_t count, int64_t divisor, const ir::Averaging& rule) {
  return requantize(sum - count * rule.from_zero_point, rule.of(divisor));
}

}  // namespace swath::reference
