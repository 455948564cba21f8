// A tile is eight output pixels of one or two vectors of channels. Taps go several at a time, so
// that each input is loaded once for all the outputs that use it, whatever the window's width.
#include <limits>

#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

using Combination = DepthwiseArgs::Combination;

// The sums take half of the registers, which hides the latency and leaves room for seven taps.
constexpr int kPixels = 8;
constexpr int kMaxVectors = kRegisters / 2 / kPixels;

// How a tile goes through a row of the window: `taps` at a time, and then any others singly. The
// stride is counted in dilations, and does not matter to single taps.
struct Method {
  Combination combination;
  bool grouped = false;
  int taps = 1;
  int stride = 1;
};

// Where a tile's first pixel finds one tap.
struct Cursor {
  const float* input;
  const float* weights;
  int64_t column;  // From the first valid one.
};

template <Method kMethod, int kVectors, typename Lanes>
class Tile {
 public:
  HWY_INLINE Tile(const DepthwiseArgs& args, int64_t channel, Lanes lanes)
      : args_(args), channel_(channel), lanes_(lanes) {
    unrolled<kVectors>([&](auto vector) {
      const Vector start = first_value(vector);
      unrolled<kPixels>([&](auto pixel) { sums_[pixel][vector] = start; });
    });
  }

  // `first` is for the window's first tap, whether or not that is in a row.
  HWY_INLINE void add_window(const Cursor& first) {
    for (int64_t member = 0; member < group_size(); ++member) {
      if constexpr (kMethod.grouped) {
        const auto leaders = hn::Iota(Integers{}, 0) & hn::Set(Integers{}, -group_size());
        members_ = hn::IndicesFromVec(Floats{}, leaders + hn::Set(Integers{}, member));
      }
      for (const DepthwiseArgs::Row& row : args_.rows) {
        add_row({first.input + row.input_offset,
                 first.weights + row.first_tap * tap_stride() + member * kLanes, first.column});
      }
    }
  }

  HWY_INLINE void finish(int64_t first_pixel) {
    const Finisher finisher(args_.finish);
    const int64_t pixels = opaque(args_.pixels - first_pixel);
    int64_t residual = first_pixel * args_.finish.residual_stride + channel_;
    float* output = args_.output + first_pixel * args_.output_stride + channel_;
    unrolled<kPixels>([&](auto pixel) {
      if (pixel >= pixels) return;
      unrolled<kVectors>([&](auto vector) {
        Vector sum = sums_[pixel][vector];
        if constexpr (kCombination == Combination::kAverage) {
          sum /= splat(args_.divisors[first_pixel + pixel]);
        }
        lanes_.store(finisher(sum, residual + vector * kLanes, lanes_), output + vector * kLanes);
      });
      output = opaque(output + args_.output_stride);
      residual = opaque(residual + args_.finish.residual_stride);
    });
  }

 private:
  static constexpr Combination kCombination = kMethod.combination;

  HWY_INLINE int64_t group_size() const { return kMethod.grouped ? args_.group_size : 1; }
  HWY_INLINE int64_t tap_stride() const { return group_size() * kLanes; }

  HWY_INLINE void add_row(Cursor cursor) {
    int64_t left = args_.taps;
    if constexpr (kMethod.taps > 1) {
      do {
        add_taps<kMethod.taps>(cursor);
        left = opaque(left - kMethod.taps);
      } while (HWY_UNLIKELY(left >= kMethod.taps));
      if (left == 0) [[likely]]
        return;
    }
    for (; left > 0; --left) add_taps<1>(cursor);
  }

  template <int kTaps>
  HWY_INLINE void add_taps(Cursor& cursor) {
    Vector weights[kTaps][kVectors];
    unrolled<kVectors>([&](auto vector) {
      unrolled<kTaps>([&](auto tap) { weights[tap][vector] = weight(cursor, tap, vector); });
    });

    // A single tap visits only the columns that it reads; several visit each column that they span.
    constexpr int kColumnsPerPixel = kTaps == 1 ? 1 : kMethod.stride;
    const int64_t step = kTaps == 1 ? args_.stride : args_.dilation;
    const int64_t input_step = step * args_.input_stride;
    const auto valid_columns = static_cast<std::uint64_t>(args_.valid.end - args_.valid.begin);
    Cursor walker = cursor;
    unrolled<(kPixels - 1) * kColumnsPerPixel + kTaps>([&](auto position) {
      const auto column = static_cast<std::uint64_t>(walker.column);  // Negative ones are vast.
      if (column < valid_columns) [[likely]] {
        add_column<position, kColumnsPerPixel>(walker.input, weights);
      }
      walker.column = opaque(walker.column + step);
      walker.input = opaque(walker.input + input_step);
    });
    cursor = {cursor.input + kTaps * args_.dilation * args_.input_stride,
              cursor.weights + kTaps * tap_stride(), cursor.column + kTaps * args_.dilation};
  }

  template <int kPosition, int kColumnsPerPixel, int kTaps>
  HWY_INLINE void add_column(const float* inputs, const Vector (&weights)[kTaps][kVectors]) {
    unrolled<kVectors>([&](auto vector) {
      Vector input = opaque(lanes_.load(inputs + vector * kLanes));
      if constexpr (kMethod.grouped) input = hn::TableLookupLanes(input, members_);
      unrolled<kTaps>([&](auto tap) {
        constexpr int kDistance = kPosition - tap;
        constexpr int kPixel = kDistance / kColumnsPerPixel;
        if constexpr (kDistance >= 0 && kDistance % kColumnsPerPixel == 0 && kPixel < kPixels) {
          sums_[kPixel][vector] = combine(sums_[kPixel][vector], input, weights[tap][vector]);
        }
      });
    });
  }

  HWY_INLINE Vector first_value(int vector) const {
    if constexpr (kCombination == Combination::kAverage) return zero();
    if constexpr (kCombination == Combination::kMax) {
      return splat(-std::numeric_limits<float>::infinity());
    }
    return load(args_.bias + channel_ + vector * kLanes);
  }

  HWY_INLINE Vector weight(const Cursor& cursor, int tap, int vector) const {
    if constexpr (kCombination != Combination::kWeighted) return zero();
    return load(cursor.weights + vector * args_.weights_stride + tap * tap_stride());
  }

  HWY_INLINE static Vector combine(Vector sum, Vector input, Vector weight) {
    if constexpr (kCombination == Combination::kWeighted) return hn::MulAdd(input, weight, sum);
    if constexpr (kCombination == Combination::kAverage) return sum + input;
    return maximum(sum, input);
  }

  const DepthwiseArgs& args_;
  int64_t channel_;
  Lanes lanes_;
  Vector sums_[kPixels][kVectors];
  decltype(hn::IndicesFromVec(Floats{}, hn::Zero(Integers{}))) members_;  // One from each group.
};

template <Method kMethod, int kVectors, typename Lanes>
HWY_NOINLINE HWY_FLATTEN void run_tiles(const DepthwiseArgs& shared, Range channels,
                                        const Lanes& given) {
  const Lanes lanes = given;
  const DepthwiseArgs args = shared;  // A copy, which no store can alias.
  for (int64_t pixel = 0; pixel < args.pixels; pixel += kPixels) {
    const int64_t column = args.first_column + pixel * args.stride;
    const float* const input = args.input + column * args.input_stride;
    const float* weights = args.weights + channels.begin / kLanes * args.weights_stride;
    for (int64_t channel = channels.begin; channel < channels.end; channel += kVectors * kLanes) {
      Tile<kMethod, kVectors, Lanes> tile(args, channel, lanes);
      tile.add_window({input + channel, weights, column - args.valid.begin});
      tile.finish(pixel);
      weights += kVectors * args.weights_stride;
    }
  }
}

template <Method kMethod>
void run_channels(const DepthwiseArgs& args) {
  constexpr int64_t kWidth = int64_t{kMaxVectors} * kLanes;
  const Range wide{0, args.channels / kWidth * kWidth};
  if (!wide.empty()) run_tiles<kMethod, kMaxVectors>(args, wide, AllLanes{});
  for (int64_t channel = wide.end; channel < args.channels; channel += kLanes) {
    const Range rest{channel, std::min(args.channels, channel + kLanes)};
    run_tiles<kMethod, 1>(args, rest, FirstLanes(rest.size()));
  }
}

// Takes the first of these counts of taps that the window can fill. Past a stride of two,
// neighbouring outputs share too few inputs for that to matter.
template <Method kMethod, int kTaps, int... kFewer>
void run_row(const DepthwiseArgs& args) {
  if constexpr (kTaps == 1) {
    run_channels<kMethod>(args);
  } else if (args.taps >= kTaps && args.stride == args.dilation) {
    run_channels<Method{kMethod.combination, kMethod.grouped, kTaps, 1}>(args);
  } else if (args.taps >= kTaps && args.stride == 2 * args.dilation) {
    run_channels<Method{kMethod.combination, kMethod.grouped, kTaps, 2}>(args);
  } else {
    run_row<kMethod, kFewer...>(args);
  }
}

void run_weighted(const DepthwiseArgs& args) {
  if (args.group_size > 1) return run_row<Method{Combination::kWeighted, true}, 3, 1>(args);
  run_row<Method{Combination::kWeighted}, 7, 5, 3, 1>(args);
}

// Under a dilation, the outputs that share inputs lie that far apart.
void run_interleaved(const DepthwiseArgs& args) {
  for (int64_t first = 0; first < std::min(args.dilation, args.pixels); ++first) {
    DepthwiseArgs part = args;
    part.pixels = ceil_div(args.pixels - first, args.dilation);
    part.first_column += first;
    part.stride = args.dilation;
    part.output += first * args.output_stride;
    part.output_stride *= args.dilation;
    part.finish = args.finish.advanced(first * args.finish.residual_stride);
    part.finish.residual_stride *= args.dilation;
    run_weighted(part);
  }
}

}  // namespace

void depthwise(const DepthwiseArgs& args) {
  switch (args.combination) {
    case Combination::kAverage:
      return run_row<Method{Combination::kAverage}, 3, 1>(args);
    case Combination::kMax:
      return run_row<Method{Combination::kMax}, 3, 2, 1>(args);
    case Combination::kWeighted:
      if (args.stride == 1 && args.dilation > 1) return run_interleaved(args);
      return run_weighted(args);
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
