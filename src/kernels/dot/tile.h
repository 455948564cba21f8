// A block of sums in registers, with the first and last steps that the dense and sparse dot share.
#pragma once

#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

template <int kRows, int kVectors>
class Tile {
 public:
  // Zeros, which are never finished.
  HWY_INLINE Tile() : first_row_(0), last_lanes_(kLanes) { clear(); }

  HWY_INLINE Tile(const DotArgs& args, int64_t first_row)
      : first_row_(first_row), last_lanes_(args.columns - int64_t{kVectors - 1} * kLanes) {
    if (args.start == nullptr) {
      clear();
    } else if (is_whole()) [[likely]] {
      start(args, AllLanes{});
    } else {
      start(args, last_lanes_);
    }
  }

  HWY_INLINE Vector sum(int row, int vector) const { return sums_[row][vector]; }
  HWY_INLINE void add(int row, int vector, Vector value) { sums_[row][vector] += value; }

  HWY_INLINE void multiply_add(int row, int vector, Vector input, Vector weights) {
    sums_[row][vector] = hn::MulAdd(input, weights, sums_[row][vector]);
  }

  HWY_INLINE void finish(const DotArgs& args) {
    if (is_whole()) [[likely]]
      return finish(args, AllLanes{});
    finish(args, last_lanes_);
  }

 private:
  // Without masks, one branch for the tile is far quicker than one for each row.
  HWY_INLINE bool is_whole() const { return !kHasMasks && last_lanes_.count() == kLanes; }

  HWY_INLINE void clear() {
    unrolled<kRows * kVectors>([&](auto i) { sums_[i / kVectors][i % kVectors] = zero(); });
  }

  template <typename Last>
  HWY_INLINE void start(const DotArgs& args, const Last& last) {
    for_each(args.start, args.start_stride, last,
             [](Vector& sum, const float* place, const auto& lanes)
                 __attribute__((always_inline)) { sum = lanes.load(place); });
  }

  template <typename Last>
  HWY_INLINE void finish(const DotArgs& args, const Last& last) {
    if (args.finish.residual != nullptr) {
      for_each(args.finish.residual, args.finish.residual_stride, last,
               [](Vector& sum, const float* place, const auto& lanes)
                   __attribute__((always_inline)) { sum += lanes.load(place); });
    }
    if (args.finish.clamps()) {
      const Vector low = splat(args.finish.low);
      const Vector high = splat(args.finish.high);
      unrolled<kRows * kVectors>([&](auto i) {
        Vector& sum = sums_[i / kVectors][i % kVectors];
        sum = clamp(sum, low, high);
      });
    }
    for_each(args.output, args.output_stride, last,
             [](Vector& sum, float* place, const auto& lanes)
                 __attribute__((always_inline)) { lanes.store(sum, place); });
  }

  // Calls `step(sum, place, lanes)` with each sum's place in a matrix.
  template <typename Float, typename Last, typename Step>
  HWY_INLINE void for_each(Float* matrix, int64_t stride, const Last& last, const Step& step) {
    Float* place = matrix + first_row_ * stride;
    unrolled<kRows>([&](auto row) __attribute__((always_inline)) {
      unrolled<kVectors - 1>(
          [&](auto vector) { step(sums_[row][vector], place + vector * kLanes, AllLanes{}); });
      step(sums_[row][kVectors - 1], place + (kVectors - 1) * kLanes, last);
      place += stride;
    });
  }

  Vector sums_[kRows][kVectors];
  int64_t first_row_;
  FirstLanes last_lanes_;
};

inline constexpr int kLineFloats = 16;

HWY_INLINE void prefetch_into_level2(const void* address) { __builtin_prefetch(address, 0, 2); }

// Asks for the upcoming memory a little at a time, so that the requests never fill the queue.
class Prefetcher {
 public:
  HWY_INLINE Prefetcher(std::span<const float> upcoming, const void* cached, int64_t steps)
      : next_(upcoming.empty() ? static_cast<const float*>(cached) : upcoming.data()),
        stride_(
            std::min<int64_t>(kLineFloats, std::ssize(upcoming) / std::max<int64_t>(steps, 1))) {}

  HWY_INLINE void step() {
    prefetch_into_level2(next_);
    next_ += stride_;
  }

 private:
  const float* next_;
  int64_t stride_;
};

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
