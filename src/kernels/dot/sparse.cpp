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

// Asks for the upcoming memory a few lines for each row.
class RowPrefetcher {
 public:
  HWY_INLINE explicit RowPrefetcher(const SparseDotArgs& args)
      : args_(args),
        share_(round_up(
            ceil_div(std::ssize(args.dot.upcoming), std::ssize(args.dot.input.row_offsets)),
            kLineFloats)) {}

  template <int kPanels>
  HWY_INLINE void step() {
    const std::span<const float> upcoming = args_.dot.upcoming;
    for (const int64_t end = std::min(next_ + share_, std::ssize(upcoming)); next_ < end;
         next_ += kLineFloats) {
      unrolled<kPanels>([&](auto panel) {
        prefetch_into_level2(upcoming.data() + panel * args_.upcoming_stride + next_);
      });
    }
  }

 private:
  const SparseDotArgs& args_;
  int64_t share_;
  int64_t next_ = 0;
};

template <int kVectors>
HWY_NOINLINE HWY_FLATTEN void sparse_rows(const SparseDotArgs& shared) {
  constexpr int kPanels = (kVectors + kPanelVectors - 1) / kPanelVectors;
  const SparseDotArgs args = shared;  // A copy, which no store can alias.
  const DotArgs& dot = args.dot;
  const float* const segment = dot.input.data + dot.input.depth_offsets.front();
  const int64_t rows = std::ssize(dot.input.row_offsets);
  RowPrefetcher prefetcher(args);
  for (int64_t row = 0; row < rows; ++row) {
    prefetcher.step<kPanels>();
    const float* const later = segment + dot.input.row_offsets[std::min(row + 2, rows - 1)];
    for (int k = 0; k < kSegmentDepth; k += kLineFloats) __builtin_prefetch(later + k);

    const float* const inputs = opaque(segment + dot.input.row_offsets[row]);
    Tile<1, kVectors> tile(dot, row);
    for (std::uint64_t mask = args.masks[row]; mask != 0; mask &= mask - 1) {
      const int64_t k = std::countr_zero(mask);
      const Vector input = splat(inputs[k]);
      unrolled<kPanels>([&](auto panel) {
        constexpr int kFirst = panel * kPanelVectors;
        constexpr int kWidth = std::min(kPanelVectors, kVectors - kFirst);
        const float* const weights = opaque(args.panels[panel] + k * kWidth * kLanes);
        unrolled<kWidth>([&](auto vector) {
          tile.multiply_add(0, kFirst + vector, input, load(weights + vector * kLanes));
        });
      });
    }
    tile.finish(dot);
  }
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

void sparse_dot(const SparseDotArgs& args) {
  as_constant<kMinSparseVectors, kMaxSparseVectors>(
      ceil_div(args.dot.columns, kLanes), [&](auto kVectors) { sparse_rows<kVectors>(args); });
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
