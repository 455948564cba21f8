// The frames of one tensor that a stream still needs, one after another in memory.

#pragma once

#include <cstring>
#include <memory>

#include "base/memory.h"
#include "base/range.h"

namespace swath::stream {

class Tape {
 public:
  explicit Tape(int64_t frame_bytes) : frame_bytes_(frame_bytes) {}

  // Room for twice as many makes moving them a small share of the work.
  void reserve(int64_t frames) {
    if (2 * frames > capacity_)
      move_to(allocate(static_cast<std::size_t>(checked_multiply(2 * frames, frame_bytes_))),
              2 * frames, held_.begin);
  }

  // Keeps those of `frames` that it has, and makes room for the rest.
  void hold(Range frames) {
    if (frames.end - origin_ > capacity_) {
      move_to(memory_, capacity_, frames.begin);
      if (frames.size() > capacity_) reserve(frames.size());
    }
    held_ = frames;
  }

  void clear() {
    held_ = {};
    origin_ = 0;
  }

  std::byte* data() const { return memory_.get(); }
  // The frame that would lie at `data()`.
  int64_t origin() const { return origin_; }

 private:
  void move_to(std::shared_ptr<std::byte> memory, int64_t capacity, int64_t first) {
    held_ = {first, std::max(first, held_.end)};
    if (!held_.empty())
      std::memmove(memory.get(), data() + (first - origin_) * frame_bytes_,
                   held_.size() * frame_bytes_);
    memory_ = std::move(memory);
    capacity_ = capacity;
    origin_ = first;
  }

  int64_t frame_bytes_;
  std::shared_ptr<std::byte> memory_;
  int64_t capacity_ = 0;
  int64_t origin_ = 0;
  Range held_;
};

}  // namespace swath::stream
