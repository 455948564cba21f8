// The memory that a thread's next band will touch, and that is probably not in its caches.
//
// Waiting for it would stall the first kernel to read it. Kernels that are busy with arithmetic
// take it piece by piece instead, and have it fetched meanwhile.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/arithmetic.h"

namespace swath::runtime {

class Lookahead {
 public:
  bool empty() const { return count_ == 0; }

  // This is only a hint, so what does not fit is dropped.
  void add(std::span<const float> memory) {
    if (count_ < pieces_.size() && !memory.empty()) pieces_[count_++] = memory;
  }

  // Up to `count` floats. There must be some left.
  std::span<const float> take(int64_t count) {
    std::span<const float>& rest = pieces_[count_ - 1];
    const std::span<const float> taken = rest.first(std::min(count, std::ssize(rest)));
    rest = rest.subspan(taken.size());
    if (rest.empty()) --count_;
    return taken;
  }

 private:
  std::array<std::span<const float>, 4> pieces_;
  std::size_t count_ = 0;
};

}  // namespace swath::runtime
