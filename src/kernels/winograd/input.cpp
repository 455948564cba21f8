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

template <typename Z, typename Y, typename X>
HWY_NOINLINE HWY_FLATTEN void transform_run(const WinogradInputArgs& shared) {
  using Samples = TileElements<Z::kColumns, Y::kColumns, X::kColumns>;
  const WinogradInputArgs args = shared;  // A copy, which no store can alias.
  for (int64_t tile = 0; tile < args.run.tiles; ++tile) {
    const std::uint64_t existing = Samples::existing(args.run, tile);
    const int64_t corner = args.addresses.first + tile * args.addresses.advance;
    const auto transform = [&](int64_t channel, std::uint64_t present, const auto& lanes) {
      float* const target = args.planes + tile * args.tile_stride + channel;
      transform_tile<Z, Y, X>(
          [&](int sample) {
            if ((present >> sample & 1) == 0) return zero();
            const int64_t offset = corner + channel + Samples::offset(args.addresses, sample);
            return opaque(lanes.load(args.input + offset));
          },
          [&](int product, Vector value) { store(value, target + args.plane_offsets[product]); });
    };

    int64_t channel = 0;
    for (; existing == Samples::kAll && channel + kLanes <= args.channels; channel += kLanes) {
      transform(channel, Samples::kAll, AllLanes{});
    }
    for (; channel < args.channels; channel += kLanes) {
      transform(channel, existing, FirstLanes(std::min<int64_t>(kLanes, args.channels - channel)));
    }
  }
}

template <int kOutputs>
void transform_plane(const WinogradInputArgs& args) {
  as_constant<1, kMaxPieceTaps>(args.form[2].taps, [&](auto kTapsX) {
    using X = InputMatrix<kOutputs, kTapsX>;
    if (args.form[1].outputs == 1) return transform_run<Unused, Unused, X>(args);
    as_constant<1, kMaxPieceTaps>(args.form[1].taps, [&](auto kTapsY) {
      transform_run<Unused, InputMatrix<kOutputs, kTapsY>, X>(args);
    });
  });
}

}  // namespace

void winograd_input(const WinogradInputArgs& args) {
  if (args.form[0].outputs > 1) {
    transform_run<InputMatrix<2, 3>, InputMatrix<2, 3>, InputMatrix<2, 3>>(args);
  } else if (args.form[2].outputs == 2) {
    transform_plane<2>(args);
  } else {
    transform_plane<4>(args);
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
