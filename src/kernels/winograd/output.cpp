#include "kernels/bytes/lanes.h"
#include "kernels/winograd/tile.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

template <int kOutputs>
struct OutputMatrix {
  static constexpr WinogradForm kForm{kOutputs};
  static constexpr int kRows = kOutputs;
  static constexpr int kColumns = kForm.points();
  static constexpr float at(int row, int column) {
    return static_cast<float>(kForm.output_weight(row, column));
  }
};

template <int kZ, int kY, int kX>
HWY_NOINLINE HWY_FLATTEN bool transform_run(const WinogradOutputArgs& shared) {
  using Outputs = TileElements<kZ, kY, kX>;
  const WinogradOutputArgs args = shared;  // A copy, which no store can alias.
  const Finisher finisher(args.finish);
  auto* const output_floats = static_cast<float*>(args.output);
  Vector poison = zero();  // Stays zero until it meets a value that is not finite.
  for (int64_t tile = 0; tile < args.run.tiles; ++tile) {
    const std::uint64_t existing = Outputs::existing(args.run, tile);
    const int64_t corner = args.addresses.first + tile * args.addresses.advance;
    const int64_t residual = args.residual_addresses.first + tile * args.residual_addresses.advance;
    for_each_vector(args.channels, [&](int64_t channel, const auto& lanes) {
      const float* const sums = args.planes + tile * args.tile_stride + channel;
      const Vector bias = lanes.load(args.bias + channel);
      Vector total = zero();
      transform_tile<OutputMatrix<kZ>, OutputMatrix<kY>, OutputMatrix<kX>>(
          [&](int point) { return opaque(load(sums + point * args.plane_stride)); },
          [&](int output, Vector value) {
            if ((existing >> output & 1) == 0) [[unlikely]]
              return;
            value += bias;
            total += value;
            const int64_t residual_offset =
                residual + Outputs::offset(args.residual_addresses, output);
            lanes.store(
                finisher(value, residual_offset + channel, lanes),
                output_floats + (corner + channel + Outputs::offset(args.addresses, output)));
          });
      // The planes' padding may hold anything.
      poison = hn::MulAdd(lanes.zero_others(total), zero(), poison);
    });
  }
  return hn::AllTrue(Floats{}, poison == zero());
}

template <int kY, int kVectors>
HWY_NOINLINE HWY_FLATTEN void transform_integers(const WinogradOutputArgs args,
                                                 const ByteFinish finish, int64_t first_column) {
  using Outputs = TileElements<1, kY, 2>;
  for (int64_t tile = 0; tile < args.run.tiles; ++tile) {
    Ints sums[Outputs::kCount][kVectors];
    unrolled<kVectors>([&](auto vector) {
      const float* const points = args.planes + tile * args.tile_stride + vector * kLanes;
      const Ints bias = load_ints(args.bias + vector * kLanes);
      transform_tile<OutputMatrix<1>, OutputMatrix<kY>, OutputMatrix<2>>(
          [&](int point) { return load_ints(points + point * args.plane_stride); },
          [&](int output, Ints value) {
            sums[output][vector] = hn::ShiftRight<kWinogradFractionBits>(value) + bias;
          });
    });
    const std::uint64_t existing = Outputs::existing(args.run, tile);
    const int64_t corner = args.addresses.first + tile * args.addresses.advance;
    unrolled<Outputs::kCount>([&](auto output) {
      if ((existing >> output & 1) == 0) return;
      finish_sums<kVectors>(finish, first_column, args.channels, sums[output], args.output,
                            corner + Outputs::offset(args.addresses, output));
    });
  }
}

}  // namespace

void winograd_integer_output(const WinogradOutputArgs& args, const ByteFinish& finish,
                             int64_t first_column) {
  as_constant<1, kPanelVectors>(ceil_div(args.channels, kLanes), [&](auto kVectors) {
    if (args.form[1].outputs == 1)
      return transform_integers<1, kVectors>(args, finish, first_column);
    transform_integers<2, kVectors>(args, finish, first_column);
  });
}

bool winograd_output(const WinogradOutputArgs& args) {
  if (args.form[0].outputs > 1) return transform_run<2, 2, 2>(args);
  const bool flat = args.form[1].outputs == 1;
  if (args.form[2].outputs == 2) {
    return flat ? transform_run<1, 1, 2>(args) : transform_run<1, 2, 2>(args);
  }
  return flat ? transform_run<1, 1, 4>(args) : transform_run<1, 4, 4>(args);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
