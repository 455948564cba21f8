#pragma once

#include <algorithm>

#include "base/arithmetic.h"

namespace swath {

// The integers from `begin` up to, but not including, `end`.
struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  constexpr int64_t size() const { return end - begin; }
  constexpr bool empty() const { return end <= begin; }
  constexpr bool contains(int64_t value) const { return begin <= value && value < end; }

  // What is in both ranges. The result never has a negative size.
  constexpr Range intersect(Range other) const {
    const int64_t first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }

  // The least range that holds both.
  constexpr Range hull(Range other) const {
    if (empty()) return other;
    if (other.empty()) return *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }

  // Part `index` of `count` nearly equal parts, cut at multiples of `grain` from `begin`.
  constexpr Range part(int64_t index, int64_t count, int64_t grain = 1) const {
    const int64_t grains = ceil_div(size(), grain);
    const auto cut = [&](int64_t i) { return std::min(end, begin + grains * i / count * grain); };
    return {cut(index), cut(index + 1)};
  }

  bool operator==(const Range&) const = default;
};

}  // namespace swath
