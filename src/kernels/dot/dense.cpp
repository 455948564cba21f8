#include "base/range.h"
#include "kernels/dot/tile.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// Each row needs a pointer too, and x86 has integer registers for eight.
constexpr int max_rows(int vectors) { return std::min(8, (kRegisters - vectors - 1) / vectors); }

template <int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void dot_tiles(const DotArgs& args, Range rows, Prefetcher& shared) {
  Prefetcher prefetcher = shared;
  const int64_t weights_stride = args.weights_stride;
  for (int64_t first_row = rows.begin; first_row < rows.end; first_row += kRows) {
    const float* inputs[kRows];
    unrolled<kRows>(
        [&](auto row) { inputs[row] = args.input.data + args.input.row_offsets[first_row + row]; });

    Tile<kRows, kVectors> tile(args, first_row);
    const float* weights = args.weights;
    for (const int64_t offset : args.input.depth_offsets) {
      Vector weight[kVectors];
      unrolled<kVectors>([&](auto vector) { weight[vector] = load(weights + vector * kLanes); });
      weights += weights_stride;
      prefetcher.step();
      unrolled<kRows>([&](auto row) {
        const Vector input = splat(inputs[row][offset]);
        unrolled<kVectors>(
            [&](auto vector) { tile.multiply_add(row, vector, input, weight[vector]); });
      });
    }
    tile.finish(args);
  }
  shared = prefetcher;
}

// Tiles differ in height by at most one row, so that none is too low to keep the pipes full.
template <int kVectors>
void dot_panel(const DotArgs& args) {
  const int64_t rows = std::ssize(args.input.row_offsets);
  const int64_t tiles = ceil_div(rows, max_rows(kVectors));
  const int64_t height = ceil_div(rows, tiles);
  const int64_t tall_rows = (rows - tiles * (height - 1)) * height;
  Prefetcher prefetcher(args, tiles * std::ssize(args.input.depth_offsets));
  const auto run = [&](int64_t tile_height, Range part) {
    as_constant<1, max_rows(kVectors)>(
        tile_height, [&](auto kRows) { dot_tiles<kRows, kVectors>(args, part, prefetcher); });
  };
  run(height, {0, tall_rows});
  if (tall_rows < rows) run(height - 1, {tall_rows, rows});
}

}  // namespace

void dot(const DotArgs& args) {
  as_constant<1, kPanelVectors>(ceil_div(args.columns, kLanes),
                                [&](auto kVectors) { dot_panel<kVectors>(args); });
}

HWY_FLATTEN float multiply_add_loop(int64_t count) {
  constexpr int kChains = 12;
  Vector sums[kChains];
  unrolled<kChains>([&](auto chain) { sums[chain] = splat(chain); });
  const Vector factor = splat(1.0F / static_cast<float>(count));
  for (int64_t done = 0; done < count; done += kChains) {
    unrolled<kChains>([&](auto chain) { sums[chain] = hn::MulAdd(sums[chain], factor, factor); });
  }
  Vector total = zero();
  unrolled<kChains>([&](auto chain) { total += sums[chain]; });
  return hn::GetLane(total);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
