// The fewest nested loops that visit a box of several tensors together. A stage hands the innermost
// one or two to a kernel and runs the rest.
#pragma once

#include <array>
#include <cstddef>

#include "lower/target.h"

namespace swath::lower {

template <std::size_t kTensors>
class Loops {
 public:
  using Offsets = std::array<int64_t, kTensors>;

  struct Loop {
    int64_t size = 1;
    Offsets strides{};
  };

  // Drops axes of size one, and merges neighbours that every tensor spaces evenly.
  Loops(const Box& box, const std::array<const Layout*, kTensors>& layouts) {
    const Index corner = box.corner();
    for (std::size_t i = 0; i < kTensors; ++i) first_[i] = layouts[i]->offset_of(corner);
    for (int axis = 0; axis < box.rank(); ++axis) {
      Loop loop{box[axis].size()};
      if (loop.size == 1) continue;
      bool merges = count_ > 0;
      for (std::size_t i = 0; i < kTensors; ++i) {
        loop.strides[i] = layouts[i]->strides[axis];
        merges = merges && loops_[count_ - 1].strides[i] == loop.strides[i] * loop.size;
      }
      if (merges) loop.size *= loops_[--count_].size;
      loops_[count_++] = loop;
    }
  }

  int count() const { return count_; }
  const Loop& operator[](int index) const { return loops_[index]; }

  // With no loops left, these give a loop of one round.
  Loop innermost() const { return count_ > 0 ? loops_[count_ - 1] : Loop{}; }
  Loop take_innermost() { return count_ > 0 ? loops_[--count_] : Loop{}; }

  // Takes the innermost loop if its elements are adjacent in every tensor, and returns its size.
  // Otherwise it returns one.
  int64_t take_adjacent() {
    const auto is_one = [](int64_t stride) { return stride == 1; };
    return std::ranges::all_of(innermost().strides, is_one) ? take_innermost().size : 1;
  }

  // Takes the innermost loop if the last tensor's elements are adjacent along it, and each other's
  // are too or repeat. Otherwise it returns a loop of one round over adjacent elements.
  Loop take_vectors() {
    const Offsets strides = innermost().strides;
    const auto [least, most] = std::ranges::minmax(std::span(strides).first(kTensors - 1));
    if (strides.back() == 1 && least >= 0 && most == 1) return take_innermost();
    Loop single;
    single.strides.fill(1);
    return single;
  }

  // Removes the loop for which `rank(loop)` is least.
  template <typename Rank>
  Loop take_least(const Rank& rank) {
    const auto end = loops_.begin() + count_;
    const auto least = std::ranges::min_element(loops_.begin(), end, {}, rank);
    if (least != end) std::rotate(least, least + 1, end);
    return take_innermost();
  }

  // Calls `visit(offsets)` in row-major order.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    Index rounds{};
    Offsets offsets = first_;
    int level = 0;
    do {
      visit(offsets);
      for (level = count_ - 1; level >= 0; --level) {
        const Loop& loop = loops_[level];
        const bool wraps = ++rounds[level] == loop.size;
        for (std::size_t i = 0; i < kTensors; ++i) {
          offsets[i] += loop.strides[i] * (wraps ? 1 - loop.size : 1);
        }
        if (!wraps) break;
        rounds[level] = 0;
      }
    } while (level >= 0);
  }

 private:
  std::array<Loop, kMaxRank> loops_;
  int count_ = 0;
  Offsets first_{};
};

}  // namespace swath::lower
