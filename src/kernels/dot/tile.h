// A block of sums in registers, with the first and last steps that the dense and sparse dot share.
#pragma once

#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

template <int kRows, int kVectors>
class Tile {
 public:
  // Zeros, which are never finished.
  HWY_INLINE Tile() : first_row_(0), last_lanes_(kLanes) {
    for_each([](Vector& sum, int, int, const auto&) { sum = zero(); });
  }

  HWY_INLINE Tile(const DotArgs& args, int64_t first_row)
      : first_row_(first_row), last_lanes_(args.columns - int64_t{kVectors - 1} * kLanes) {
    if (args.start == nullptr) {
      for_each([](Vector& sum, int, int, const auto&) { sum = zero(); });
      return;
    }
    const int64_t stride = args.start_stride;
    const float* const start = args.start + first_row * stride;
    for_each([&](Vector& sum, int row, int column, const auto& lanes) {
      sum = lanes.load(start + row * stride + column);
    });
  }

  HWY_INLINE Vector sum(int row, int vector) const { return sums_[row][vector]; }
  HWY_INLINE void add(int row, int vector, Vector value) { sums_[row][vector] += value; }

  HWY_INLINE void multiply_add(int row, int vector, Vector input, Vector weights) {
    sums_[row][vector] = hn::MulAdd(input, weights, sums_[row][vector]);
  }

  HWY_INLINE void finish(const DotArgs& args) {
    if (args.finish.residual != nullptr) {
      const int64_t stride = args.finish.residual_stride;
      const float* const residual = args.finish.residual + first_row_ * stride;
      for_each([&](Vector& sum, int row, int column, const auto& lanes) {
        sum += lanes.load(residual + row * stride + column);
      });
    }
    if (args.finish.clamps()) {
      const Vector low = splat(args.finish.low);
      const Vector high = splat(args.finish.high);
      for_each([&](Vector& sum, int, int, const auto&) { sum = clamp(sum, low, high); });
    }
    const int64_t stride = args.output_stride;
    float* const output = args.output + first_row_ * stride;
    for_each([&](Vector& sum, int row, int column, const auto& lanes) {
      lanes.store(sum, output + row * stride + column);
    });
  }

 private:
  template <typename Step>
  HWY_INLINE void for_each(const Step& step) {
    unrolled<kRows>([&](auto row) {
      unrolled<kVectors - 1>(
          [&](auto vector) { step(sums_[row][vector], row, vector * kLanes, AllLanes{}); });
      step(sums_[row][kVectors - 1], row, (kVectors - 1) * kLanes, last_lanes_);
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
