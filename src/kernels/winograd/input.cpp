#include "kernels/bytes/lanes.h"
#include "kernels/winograd/tile.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

template <int kOutputs, int kTaps>
struct InputMatrix {
  static constexpr WinogradForm kForm{kOutputs, kTaps};
  static constexpr int kRows = kForm.products();
  static constexpr int kColumns = kForm.products();
  static constexpr float at(int row, int column) {
    return static_cast<float>(kForm.input_weight(row, column));
  }
};

using Unused = InputMatrix<1, 1>;

struct FloatSamples {
  static constexpr int kPerWord = 1;

  HWY_INLINE static Vector padding(const WinogradInputArgs& /*args*/) { return zero(); }

  template <typename Lanes>
  HWY_INLINE static Vector load(const void* input, int64_t offset, const Lanes& lanes) {
    return opaque(lanes.load(static_cast<const float*>(input) + offset));
  }

  HWY_INLINE static AllLanes all() { return {}; }
  HWY_INLINE static FirstLanes first(int64_t count) { return FirstLanes(count); }
};

struct ByteSamples {
  static constexpr int kPerWord = 2;
  static constexpr hn::ScalableTag<std::int16_t> kPairs{};

  HWY_INLINE static auto padding(const WinogradInputArgs& args) {
    return hn::Set(kPairs, *args.byte_padding);
  }

  HWY_INLINE static auto load(const void* input, int64_t offset, const FirstBytes& lanes) {
    return hn::PromoteTo(kPairs,
                         hn::LowerHalf(lanes.load(static_cast<const Byte*>(input) + offset)));
  }

  HWY_INLINE static FirstBytes all() { return first(int64_t{kPerWord} * kLanes); }
  HWY_INLINE static FirstBytes first(int64_t count) { return FirstBytes(count); }
};

template <typename Kind, typename Z, typename Y, typename X>
HWY_NOINLINE HWY_FLATTEN void transform_run(const WinogradInputArgs& shared) {
  using Samples = TileElements<Z::kColumns, Y::kColumns, X::kColumns>;
  constexpr int kWidth = Kind::kPerWord * kLanes;
  const WinogradInputArgs args = shared;  // A copy, which no store can alias.
  for (int64_t tile = 0; tile < args.run.tiles; ++tile) {
    const std::uint64_t existing = Samples::existing(args.run, tile);
    const int64_t corner = args.addresses.first + tile * args.addresses.advance;
    const auto transform = [&](int64_t channel, std::uint64_t present, const auto& lanes) {
      float* const target = args.planes + tile * args.tile_stride + channel / Kind::kPerWord;
      transform_tile<Z, Y, X>(
          [&](int sample) {
            if ((present >> sample & 1) == 0) return Kind::padding(args);
            const int64_t offset = corner + channel + Samples::offset(args.addresses, sample);
            return Kind::load(args.input, offset, lanes);
          },
          [&](int product, auto value) {
            store(hn::BitCast(Floats{}, value), target + args.plane_offsets[product]);
          });
    };

    int64_t channel = 0;
    for (; existing == Samples::kAll && channel + kWidth <= args.channels; channel += kWidth) {
      transform(channel, Samples::kAll, Kind::all());
    }
    for (; channel < args.channels; channel += kWidth) {
      transform(channel, existing, Kind::first(std::min<int64_t>(kWidth, args.channels - channel)));
    }
  }
}

template <typename Kind, int kOutputs>
void transform_plane(const WinogradInputArgs& args) {
  as_constant<1, kMaxPieceTaps>(args.form[2].taps, [&](auto kTapsX) {
    using X = InputMatrix<kOutputs, kTapsX>;
    if (args.form[1].outputs == 1) return transform_run<Kind, Unused, Unused, X>(args);
    as_constant<1, kMaxPieceTaps>(args.form[1].taps, [&](auto kTapsY) {
      transform_run<Kind, Unused, InputMatrix<kOutputs, kTapsY>, X>(args);
    });
  });
}

}  // namespace

void winograd_input(const WinogradInputArgs& args) {
  if (args.byte_padding) {
    transform_plane<ByteSamples, 2>(args);
  } else if (args.form[0].outputs > 1) {
    transform_run<FloatSamples, InputMatrix<2, 3>, InputMatrix<2, 3>, InputMatrix<2, 3>>(args);
  } else if (args.form[2].outputs == 2) {
    transform_plane<FloatSamples, 2>(args);
  } else {
    transform_plane<FloatSamples, 4>(args);
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
