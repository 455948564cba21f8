// A box of a tensor: a range on each axis. It is the unit of all work, and never allocates.
#pragma once

#include <array>
#include <span>

#include "base/range.h"

namespace swath::runtime {

// One number for each axis.
using Index = std::array<int64_t, kMaxRank>;

class Box {
 public:
  Box() = default;

  // All of a tensor of this shape.
  explicit Box(std::span<const int64_t> shape) : rank_(static_cast<int>(shape.size())) {
    for (int axis = 0; axis < rank_; ++axis) ranges_[axis] = {0, shape[axis]};
  }

  int rank() const { return rank_; }
  Range& operator[](int axis) { return ranges_[axis]; }
  Range operator[](int axis) const { return ranges_[axis]; }

  // The last axis, and the box of all the others.
  Range channels() const { return ranges_[rank_ - 1]; }
  Box pixels() const {
    Box result = *this;
    result.ranges_[--result.rank_] = {};
    return result;
  }

  Box with(int axis, Range range) const {
    Box result = *this;
    result[axis] = range;
    return result;
  }

  Box intersect(const Box& other) const {
    Box result = *this;
    for (int axis = 0; axis < rank_; ++axis) result[axis] = ranges_[axis].intersect(other[axis]);
    return result;
  }

  Index corner() const {
    Index index{};
    for (int axis = 0; axis < rank_; ++axis) index[axis] = ranges_[axis].begin;
    return index;
  }

  int64_t size() const {
    int64_t count = 1;
    for (int axis = 0; axis < rank_; ++axis) count *= ranges_[axis].size();
    return count;
  }

  // Steps to the next index in row-major order. Returns false after the last.
  bool advance(Index& index) const {
    for (int axis = rank_ - 1; axis >= 0; --axis) {
      if (++index[axis] < ranges_[axis].end) return true;
      index[axis] = ranges_[axis].begin;
    }
    return false;
  }

  template <typename Visit>
  void for_each_index(const Visit& visit) const {
    if (size() == 0) return;
    Index index = corner();
    do {
      visit(index);
    } while (advance(index));
  }

  bool operator==(const Box&) const = default;

 private:
  // The ranges come first, so that a copy loads each as it was stored, and need not wait for it.
  std::array<Range, kMaxRank> ranges_{};
  int rank_ = 0;
};

}  // namespace swath::runtime
