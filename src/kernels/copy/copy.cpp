#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// A transposition reads more lines side by side than the hardware follows.
constexpr int kFloatsAhead = 48;

// For a source whose columns are 0, 1 or 2 elements apart.
template <int kStep>
HWY_FLATTEN void copy_rows(const CopyArgs args) {
  for (int64_t row = 0; row < args.rows; ++row) {
    const float* const source = args.source + row * args.source_strides.row;
    float* const target = args.target + row * args.target_strides.row;
    for_each_vector(args.columns, [&](int64_t column, const auto& lanes) {
      if constexpr (kStep == 2) {
        // The element after the last even one may not exist.
        const int64_t left = 2 * (args.columns - column) - 1;
        const auto half = [&](int64_t first) {
          const FirstLanes present(std::clamp<int64_t>(left - first, 0, kLanes));
          return present.load(source + 2 * column + first);
        };
        lanes.store(hn::ConcatEven(Floats{}, half(kLanes), half(0)), target + column);
      } else {
        lanes.store(kStep == 0 ? splat(*source) : lanes.load(source + column), target + column);
      }
    });
  }
}

// Transposes squares as wide as `Tag`'s vectors. Each round zips vector i with vector i + half,
// and log2(width) such rounds are a transposition.
template <typename Tag>
HWY_FLATTEN void transpose(const CopyArgs args) {
  constexpr int kSide = hn::MaxLanes(Tag{});
  constexpr int kHalf = kSide / 2;
  int32_t zip_order[kSide];
  for (int lane = 0; lane < kSide; ++lane) zip_order[lane] = lane / 2 + lane % 2 * kHalf;
  const auto zip = hn::SetTableIndices(Tag{}, zip_order);

  for_each_block<kSide>(args.rows, [&](int64_t row) {
    for_each_block<kSide>(args.columns, [&](int64_t column) {
      hn::Vec<Tag> lines[kSide];
      unrolled<kSide>([&](auto i) {
        const float* const source = args.source + row + (column + i) * args.source_strides.column;
        lines[i] = hn::LoadU(Tag{}, source);
        __builtin_prefetch(source + kFloatsAhead, 0, 2);
      });
      unrolled<hwy::CeilLog2(kSide)>([&](auto) {
        hn::Vec<Tag> zipped[kSide];
        unrolled<kHalf>([&](auto i) {
          const auto low = hn::ConcatLowerLower(Tag{}, lines[i + kHalf], lines[i]);
          const auto high = hn::ConcatUpperUpper(Tag{}, lines[i + kHalf], lines[i]);
          zipped[2 * i] = hn::TableLookupLanes(low, zip);
          zipped[2 * i + 1] = hn::TableLookupLanes(high, zip);
        });
        unrolled<kSide>([&](auto i) { lines[i] = zipped[i]; });
      });
      unrolled<kSide>([&](auto i) {
        hn::StoreU(lines[i], Tag{}, args.target + (row + i) * args.target_strides.row + column);
      });
    });
  });
}

// Transposes two or three long lines into adjacent pairs or triples.
template <int kColumns>
HWY_FLATTEN void interleave(const CopyArgs args) {
  for_each_block<kLanes>(args.rows, [&](int64_t row) {
    const auto line = [&](int i) {
      return load(args.source + row + i * args.source_strides.column);
    };
    float* const target = args.target + row * kColumns;
    if constexpr (kColumns == 2) {
      hn::StoreInterleaved2(line(0), line(1), Floats{}, target);
    } else {
      hn::StoreInterleaved3(line(0), line(1), line(2), Floats{}, target);
    }
  });
}

}  // namespace

void copy(const CopyArgs& args) {
  if (args.target_strides.column != 1) return copy_elements(args);
  if (args.source_strides.column == 0) return copy_rows<0>(args);
  if (args.source_strides.column == 1) return copy_rows<1>(args);
  if (args.source_strides.row == 1) {
    const int64_t side = std::min(args.rows, args.columns);
    if (side >= kLanes) return transpose<Floats>(args);
    if (side >= 8) return transpose<hn::CappedTag<float, 8>>(args);
    if (side >= 4) return transpose<hn::CappedTag<float, 4>>(args);
    if (args.rows >= kLanes && args.target_strides.row == args.columns) {
      if (args.columns == 2) return interleave<2>(args);
      if (args.columns == 3) return interleave<3>(args);
    }
  }
  if (args.source_strides.column == 2) return copy_rows<2>(args);
  copy_elements(args);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
