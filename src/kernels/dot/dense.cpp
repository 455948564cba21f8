#include "base/range.h"
#include "kernels/dot/tile.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// Each row needs a pointer too, and x86 has integer registers for eight.
constexpr int max_rows(int vectors) { return std::min(8, (kRegisters - vectors - 1) / vectors); }

// Whether a tile has a load slot to spare in each step. Any other prefetches once for each row.
constexpr bool prefetches_in_steps(int64_t rows, int vectors) { return vectors > 1 && rows > 4; }

// Adds up the products of some rows, with `kDepth` adjacent inputs side by side in each vector.
template <int kDepth, int kRows, int kVectors>
HWY_INLINE void multiply(const DotArgs& args, int64_t first_row, Tile<kRows, kVectors>& tile,
                         Prefetcher& prefetcher) {
  constexpr bool kInSteps = prefetches_in_steps(kRows, kVectors);
  const float* inputs[kRows];
  unrolled<kRows>([&](auto row) {
    inputs[row] = args.input.data + args.input.row_offsets[first_row + row];
    if constexpr (!kInSteps) prefetcher.step();
  });
  const int64_t weights_stride = args.weights_stride;
  const float* weights = args.weights;
  for (const int64_t offset : args.input.depth_offsets) {
    Vector weight[kVectors];
    unrolled<kVectors>([&](auto vector) { weight[vector] = load(weights + vector * kLanes); });
    weights += weights_stride;
    if constexpr (kInSteps) prefetcher.step();
    unrolled<kRows>([&](auto row) {
      const float* const first = inputs[row] + offset;
      const Vector input = kDepth == 1 ? splat(*first) : hn::LoadDup128(Floats{}, first);
      unrolled<kVectors>(
          [&](auto vector) { tile.multiply_add(row, vector, input, weight[vector]); });
    });
  }
}

// The sum of each four adjacent lanes of a row, in order.
template <int kRows, int kVectors>
HWY_INLINE Vector add_lanes(const Tile<kRows, kVectors>& tile, int row) {
  const auto at = [&](int vector) { return vector < kVectors ? tile.sum(row, vector) : zero(); };
  const auto add_pairs = [](Vector low, Vector high) {
    return hn::ConcatEven(Floats{}, high, low) + hn::ConcatOdd(Floats{}, high, low);
  };
  return add_pairs(add_pairs(at(0), at(1)), kVectors > 2 ? add_pairs(at(2), at(3)) : zero());
}

template <int kDepth, int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void dot_tiles(const DotArgs& args, Range rows, Prefetcher& shared) {
  Prefetcher prefetcher = shared;
  for (int64_t first_row = rows.begin; first_row < rows.end; first_row += kRows) {
    if constexpr (kDepth == 1) {
      Tile<kRows, kVectors> tile(args, first_row);
      multiply<kDepth>(args, first_row, tile, prefetcher);
      tile.finish(args);
    } else {
      Tile<kRows, kVectors> spread;
      multiply<kDepth>(args, first_row, spread, prefetcher);
      Vector totals[kRows];
      unrolled<kRows>([&](auto row) { totals[row] = add_lanes(spread, row); });
      Tile<kRows, 1> tile(args, first_row);
      unrolled<kRows>([&](auto row) { tile.add(row, 0, totals[row]); });
      tile.finish(args);
    }
  }
  shared = prefetcher;
}

// Tiles differ in height by at most one row, so that none is too low to keep the pipes full.
template <int kDepth, int kVectors>
void dot_panel(const DotArgs& args) {
  const int64_t rows = std::ssize(args.input.row_offsets);
  const int64_t tiles = ceil_div(rows, max_rows(kVectors));
  const int64_t height = ceil_div(rows, tiles);
  const int64_t tall_rows = (rows - tiles * (height - 1)) * height;
  const int64_t steps = tiles * std::ssize(args.input.depth_offsets);
  Prefetcher prefetcher(args.upcoming, args.weights,
                        prefetches_in_steps(height, kVectors) ? steps : rows);
  const auto run = [&](int64_t tile_height, Range part) {
    as_constant<1, max_rows(kVectors)>(tile_height, [&](auto kRows) {
      dot_tiles<kDepth, kRows, kVectors>(args, part, prefetcher);
    });
  };
  run(height, {0, tall_rows});
  if (tall_rows < rows) run(height - 1, {tall_rows, rows});
}

template <int kDepth>
void dot_of_depth(const DotArgs& args) {
  as_constant<1, kPanelVectors>(ceil_div(args.columns * kDepth, kLanes),
                                [&](auto kVectors) { dot_panel<kDepth, kVectors>(args); });
}

}  // namespace

void dot(const DotArgs& args) { dot_of_depth<1>(args); }
void narrow_dot(const DotArgs& args) { dot_of_depth<kNarrowDepth>(args); }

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
