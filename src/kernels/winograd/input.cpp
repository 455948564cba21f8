#include <bit>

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
  using Element = float;
  static constexpr int kPerWord = 1;

  HWY_INLINE static Vector padding(const WinogradInputArgs& /*args*/) { return zero(); }
  HWY_INLINE static Vector get(const float* source) { return opaque(load(source)); }
};

struct ByteSamples {
  using Element = Byte;
  static constexpr int kPerWord = 2;
  static constexpr hn::ScalableTag<std::int16_t> kPairs{};

  HWY_INLINE static auto padding(const WinogradInputArgs& args) {
    return hn::Set(kPairs, *args.byte_padding);
  }

  HWY_INLINE static auto get(const Byte* source) {
    return hn::PromoteTo(kPairs, hn::LoadU(hn::Half<ByteTag>{}, source));
  }
};

template <typename Kind, typename Z, typename Y, typename X>
HWY_NOINLINE HWY_FLATTEN void transform_run(const WinogradInputArgs& shared) {
  using Samples = TileElements<Z::kColumns, Y::kColumns, X::kColumns>;
  using Element = Kind::Element;
  constexpr int kWidth = Kind::kPerWord * kLanes;
  // A last part of a vector goes through a copy, which spares the transform a version of its own.
  constexpr int64_t kPitch = kByteLanes / sizeof(Element);
  constexpr TileAddresses kInCopy{
      .steps = {kPitch * Y::kColumns * X::kColumns, kPitch * X::kColumns, kPitch}};
  alignas(kByteLanes) Element copy[Samples::kCount * kPitch];

  const WinogradInputArgs args = shared;  // A copy, which no store can alias.
  for (int64_t tile = 0; tile < args.run.tiles; ++tile) {
    const std::uint64_t existing = Samples::existing(args.run, tile);
    const Element* const corner = static_cast<const Element*>(args.input) +
                                  (args.addresses.first + tile * args.addresses.advance);
    const auto transform = [&](int64_t channel, std::uint64_t present, const Element* first,
                               const TileAddresses& addresses) {
      float* const target = args.planes + tile * args.tile_stride + channel / Kind::kPerWord;
      transform_tile<Z, Y, X>(
          [&](int sample) {
            if ((present >> sample & 1) == 0) return Kind::padding(args);
            return Kind::get(first + Samples::offset(addresses, sample));
          },
          [&](int product, auto value) {
            store(hn::BitCast(Floats{}, value), target + args.plane_offsets[product]);
          });
    };
    const auto copy_from = [&](int64_t channel) {
      const FirstBytes lanes((args.channels - channel) * sizeof(Element));
      for (std::uint64_t left = existing; left != 0; left &= left - 1) {
        const int sample = std::countr_zero(left);
        hn::Store(lanes.load(corner + channel + Samples::offset(args.addresses, sample)), ByteTag{},
                  reinterpret_cast<Byte*>(copy + sample * kPitch));
      }
    };

    int64_t channel = 0;
    for (; existing == Samples::kAll && channel + kWidth <= args.channels; channel += kWidth) {
      transform(channel, Samples::kAll, corner + channel, args.addresses);
    }
    for (; channel < args.channels; channel += kWidth) {
      const bool is_part = channel + kWidth > args.channels;
      if (is_part) copy_from(channel);
      transform(channel, existing, is_part ? copy : corner + channel,
                is_part ? TileAddresses{kInCopy} : args.addresses);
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
