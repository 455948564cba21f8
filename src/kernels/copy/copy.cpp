#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

constexpr int kBlock = 4;  // Floats in 128 bits.

// Calls `step(row, column)` for squares that cover the matrix, of which the last may overlap. Going
// some way down before going across reads few lines of the source at a time, as prefetchers need.
template <int kSide, typename Step>
HWY_INLINE void for_each_square(const CopyArgs& args, const Step& step) {
  constexpr int64_t kDepth = 256;
  for (int64_t top = 0; top < args.rows; top += kDepth) {
    for_each_block<kSide>(args.columns, [&](int64_t column) {
      for (int64_t row = top; row < std::min(top + kDepth, args.rows); row += kSide)
        step(std::min(row, args.rows - kSide), column);
    });
  }
}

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

// Four floats from each of every fourth line, one line to each 128-bit block.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(const float* first, int64_t line_stride) {
  constexpr int kCount = hn::MaxLanes(Tag{});
  if constexpr (kCount == kBlock) {
    return hn::LoadU(Tag{}, first);
  } else {
    using Half = hn::Half<Tag>;
    return hn::Combine(Tag{}, load_blocks<Half>(first + kCount / 2 * line_stride, line_stride),
                       load_blocks<Half>(first, line_stride));
  }
}

// Transposes squares as wide as `Tag`'s vectors. The loads put each block in its place, which
// leaves only shuffles within blocks: two rounds that zip vector i with vector i + 2.
template <typename Tag>
HWY_FLATTEN void transpose(const CopyArgs args) {
  constexpr int kSide = hn::MaxLanes(Tag{});
  const int64_t line_stride = args.source_strides.column;

  for_each_square<kSide>(args, [&](int64_t top, int64_t column) {
    unrolled<kSide / kBlock>([&](auto part) {
      const int64_t row = top + part * kBlock;
      hn::Vec<Tag> lines[kBlock];
      unrolled<kBlock>([&](auto i) {
        lines[i] = load_blocks<Tag>(args.source + row + (column + i) * line_stride, line_stride);
      });
      unrolled<2>([&](auto) {
        hn::Vec<Tag> zipped[kBlock];
        unrolled<2>([&](auto i) {
          zipped[2 * i] = hn::InterleaveLower(Tag{}, lines[i], lines[i + 2]);
          zipped[2 * i + 1] = hn::InterleaveUpper(Tag{}, lines[i], lines[i + 2]);
        });
        unrolled<kBlock>([&](auto i) { lines[i] = zipped[i]; });
      });
      unrolled<kBlock>([&](auto i) {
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
