// After a ReLU about half of the inputs are zero. A bit mask for each row finds the others, and
// each of them meets one row of weights, which the segment's small depth keeps in the L1 cache.
#include <bit>
#include <cstring>

#include "kernels/dot/tile.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// One bit for each lane that is not zero. NaN counts.
HWY_INLINE std::uint64_t nonzero_lanes(Vector values) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(Floats{}, hn::Not(values == zero()), bytes);
  std::uint16_t bits = 0;
  std::memcpy(&bits, bytes, sizeof(bits));
  return bits;
}

}  // namespace

HWY_FLATTEN int64_t mark_nonzeros(const MarkArgs& args) {
  const float* const segment = args.input.data + args.input.depth_offsets.front();
  const int64_t depth = std::ssize(args.input.depth_offsets);
  std::uint64_t* masks = args.masks;
  int64_t count = 0;
  for (const int64_t row_offset : args.input.row_offsets) {
    std::uint64_t mask = 0;
    for_each_vector(depth, [&](int64_t k, const auto& lanes) {
      mask |= nonzero_lanes(lanes.load(segment + row_offset + k)) << k;
    });
    *masks++ = mask;
    count += std::popcount(mask);
  }
  return count;
}

HWY_FLATTEN void sparse_dot(const SparseDotArgs& args) {
  constexpr int kPanels = kSparseVectors / kPanelVectors;
  constexpr int64_t kPanelWidth = int64_t{kPanelVectors} * kLanes;
  const DotArgs& dot = args.dot;
  const float* const segment = dot.input.data + dot.input.depth_offsets.front();
  const int64_t rows = std::ssize(dot.input.row_offsets);
  const float* panels[kPanels];
  unrolled<kPanels>([&](auto panel) { panels[panel] = dot.weights + panel * args.panel_stride; });

  // A row fetches a few lines of each upcoming panel.
  const int64_t lines = ceil_div(std::ssize(dot.upcoming), rows * 16);
  int64_t fetched = 0;

  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t line = 0; line < lines && fetched < std::ssize(dot.upcoming); ++line) {
      unrolled<kPanels>([&](auto panel) {
        __builtin_prefetch(dot.upcoming.data() + panel * args.panel_stride + fetched, 0, 2);
      });
      fetched += 16;
    }
    const float* const inputs = segment + dot.input.row_offsets[row];
    Tile<1, kSparseVectors> tile(dot, row);
    for (std::uint64_t mask = args.masks[row]; mask != 0; mask &= mask - 1) {
      const int64_t k = std::countr_zero(mask);
      const Vector input = splat(inputs[k]);
      unrolled<kSparseVectors>([&](auto vector) {
        const float* const weights = panels[vector / kPanelVectors] + k * kPanelWidth;
        tile.multiply_add(0, vector, input, load(weights + vector % kPanelVectors * kLanes));
      });
    }
    tile.finish(dot);
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
