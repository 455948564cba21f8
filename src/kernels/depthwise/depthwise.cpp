// A tile is a few adjacent output pixels of one vector of channels. Taps go three at a time, so
// that each input is loaded once for all the outputs that use it, whatever the window's width.
#include <limits>

#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

using Combination = DepthwiseArgs::Combination;

// Eight sums hide the latency, and leave registers for the weights on every target.
constexpr int kMaxPixels = 8;
constexpr int kMinPixels = 5;

// Stands for a stride or dilation under which neighbouring outputs share too few inputs to matter.
constexpr int kAnyStride = 0;

template <Combination kCombination, int kPixels, int kStride, bool kClipped, typename Lanes>
class Tile {
 public:
  HWY_INLINE Tile(const DepthwiseArgs& args, int64_t first_pixel, int64_t channel, Lanes lanes)
      : args_(args), first_pixel_(first_pixel), channel_(channel), lanes_(lanes) {
    Vector start = zero();
    if constexpr (kCombination == Combination::kWeighted) start = load(args.bias + channel);
    if constexpr (kCombination == Combination::kMax) {
      start = splat(-std::numeric_limits<float>::infinity());
    }
    unrolled<kPixels>([&](auto pixel) { sums_[pixel] = start; });
  }

  HWY_INLINE void add_row(const DepthwiseArgs::Row& row) {
    int64_t tap = 0;
    if constexpr (kStride != kAnyStride) {
      for (; tap + 3 <= args_.taps; tap += 3) add_taps<3>(row, tap);
      if (tap + 2 == args_.taps) return add_taps<2>(row, tap);
    }
    for (; tap < args_.taps; ++tap) add_taps<1>(row, tap);
  }

  HWY_INLINE void finish() {
    const Finisher finisher(args_.finish);
    const int64_t pixels = args_.pixels - first_pixel_;
    const int64_t output_stride = args_.output_stride;
    const int64_t residual_stride = args_.finish.residual_stride;
    float* const output = args_.output + first_pixel_ * output_stride + channel_;
    unrolled<kPixels>([&](auto pixel) {
      if (kClipped && pixel >= pixels) return;
      const int64_t x = first_pixel_ + pixel;
      Vector sum = sums_[pixel];
      if constexpr (kCombination == Combination::kAverage) sum /= splat(args_.divisors[x]);
      lanes_.store(finisher(sum, x * residual_stride + channel_, lanes_),
                   output + pixel * output_stride);
    });
  }

 private:
  template <int kTaps>
  HWY_INLINE void add_taps(const DepthwiseArgs::Row& row, int64_t first_tap) {
    // A single tap visits only the columns that it reads; several visit each column that they span.
    constexpr int kColumnsPerPixel = kTaps == 1 ? 1 : kStride;
    const int64_t step = kTaps == 1 ? args_.stride : 1;

    Vector weights[kTaps];
    unrolled<kTaps>([&](auto tap) { weights[tap] = weight(row.first_tap + first_tap + tap); });

    int64_t column = args_.first_column + first_pixel_ * args_.stride + first_tap * args_.dilation;
    int64_t offset = row.input_offset + column * args_.input_stride + channel_;
    const int64_t offset_step = step * args_.input_stride;
    const auto valid_columns = static_cast<std::uint64_t>(args_.valid.size());
    column -= args_.valid.begin;
    unrolled<(kPixels - 1) * kColumnsPerPixel + kTaps>([&](auto position) {
      if (!kClipped || static_cast<std::uint64_t>(column) < valid_columns) [[likely]] {
        const Vector input = lanes_.load(args_.input + offset);
        unrolled<kTaps>([&](auto tap) {
          constexpr int kDistance = position - tap;
          constexpr int kPixel = kDistance / kColumnsPerPixel;
          if constexpr (kDistance >= 0 && kDistance % kColumnsPerPixel == 0 && kPixel < kPixels) {
            sums_[kPixel] = combine(sums_[kPixel], input, weights[tap]);
          }
        });
      }
      column += step;
      offset += offset_step;
    });
  }

  HWY_INLINE Vector weight(int64_t tap) const {
    if constexpr (kCombination != Combination::kWeighted) return zero();
    return load(args_.weights + channel_ / kLanes * args_.weights_stride + tap * kLanes);
  }

  HWY_INLINE static Vector combine(Vector sum, Vector input, Vector weight) {
    if constexpr (kCombination == Combination::kWeighted) return hn::MulAdd(input, weight, sum);
    if constexpr (kCombination == Combination::kAverage) return sum + input;
    return maximum(sum, input);
  }

  const DepthwiseArgs& args_;
  int64_t first_pixel_;
  int64_t channel_;
  Lanes lanes_;
  Vector sums_[kPixels];
};

template <Combination kCombination, int kPixels, int kStride, bool kClipped, typename Lanes>
HWY_NOINLINE HWY_FLATTEN void run_tiles(const DepthwiseArgs& shared, int64_t first_pixel,
                                        Range channels, Lanes lanes) {
  const DepthwiseArgs args = shared;  // A copy, which no store can alias.
  for (int64_t channel = channels.begin; channel < channels.end; channel += kLanes) {
    Tile<kCombination, kPixels, kStride, kClipped, Lanes> tile(args, first_pixel, channel, lanes);
    for (const DepthwiseArgs::Row& row : args.rows) tile.add_row(row);
    tile.finish();
  }
}

template <Combination kCombination, int kPixels, int kStride>
void run_row(const DepthwiseArgs& args) {
  const Range whole{0, args.channels / kLanes * kLanes};
  const Range rest{whole.end, args.channels};
  const int64_t span = (kPixels - 1) * args.stride + (args.taps - 1) * args.dilation + 1;
  for (int64_t pixel = 0; pixel < args.pixels; pixel += kPixels) {
    const int64_t column = args.first_column + pixel * args.stride;
    const bool inside = column >= args.valid.begin && column + span <= args.valid.end &&
                        pixel + kPixels <= args.pixels;
    if (inside) {
      run_tiles<kCombination, kPixels, kStride, false>(args, pixel, whole, AllLanes{});
    } else {
      run_tiles<kCombination, kPixels, kStride, true>(args, pixel, whole, AllLanes{});
    }
    if (!rest.empty()) {
      run_tiles<kCombination, kPixels, kStride, true>(args, pixel, rest, FirstLanes(rest.size()));
    }
  }
}

template <Combination kCombination, int kPixels>
void run_with_stride(const DepthwiseArgs& args) {
  const int64_t stride = args.dilation == 1 && args.stride <= 2 ? args.stride : kAnyStride;
  as_constant<0, 2>(stride, [&](auto kStride) { run_row<kCombination, kPixels, kStride>(args); });
}

}  // namespace

void depthwise(const DepthwiseArgs& args) {
  switch (args.combination) {
    case Combination::kAverage:
      return run_with_stride<Combination::kAverage, kMaxPixels>(args);
    case Combination::kMax:
      return run_with_stride<Combination::kMax, kMaxPixels>(args);
    case Combination::kWeighted:
      // The narrowest tile that needs no more tiles than the widest.
      const int64_t pixels = ceil_div(args.pixels, ceil_div(args.pixels, kMaxPixels));
      as_constant<kMinPixels, kMaxPixels>(std::max<int64_t>(pixels, kMinPixels), [&](auto kPixels) {
        run_with_stride<Combination::kWeighted, kPixels>(args);
      });
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
