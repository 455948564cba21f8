// The dense and the depthwise product of words, which differ only in how they load an input.
#include "kernels/bytes/lanes.h"
#include "kernels/dot/tile.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

template <bool kIsDepthwise>
HWY_INLINE Ints load_words(const Byte* input, int vector) {
  if constexpr (kIsDepthwise) return load_ints(input + vector * kByteLanes);
  std::int32_t word = 0;
  std::memcpy(&word, input, sizeof(word));
  return splat_int(word);
}

// Finishes some rows of a panel of sums in memory, however they are scaled.
HWY_NOINLINE HWY_FLATTEN void finish_any(const WordDotArgs& args, Range rows, const Ints* sums) {
  const int64_t vectors = ceil_div(args.columns, kLanes);
  for (int64_t row = rows.begin; row < rows.end; ++row, sums += vectors)
    finish_sums(*args.finish, args.first_column, args.columns, sums, args.output,
                row * args.output_stride);
}

template <int kVectors, int kRows>
HWY_INLINE void store_sums(const WordDotArgs& args, int64_t first_row,
                           const Ints (&sums)[kVectors][kRows]) {
  const int64_t stride = args.output_stride;
  std::int32_t* const output = static_cast<std::int32_t*>(args.output) + first_row * stride;
  const FirstBytes last((args.columns - (kVectors - 1) * kLanes) * kWordBytes);
  unrolled<kVectors * kRows>([&](auto i) {
    constexpr int kVector = i % kVectors;
    (kVector == kVectors - 1 ? last : FirstBytes(kByteLanes))
        .store(hn::BitCast(ByteTag{}, sums[kVector][i / kVectors]),
               output + i / kVectors * stride + kVector * kLanes);
  });
}

template <ScalingKind kKind, int kVectors, int kRows>
HWY_INLINE void finish(const WordDotArgs& args, int64_t first_row,
                       const Ints (&sums)[kVectors][kRows]) {
  if constexpr (kKind == ScalingKind::kAny) {
    Ints stored[kRows * kVectors];
    unrolled<kRows * kVectors>([&](auto i) { stored[i] = sums[i % kVectors][i / kVectors]; });
    return finish_any(args, {first_row, first_row + kRows}, stored);
  }
  const Scaling scaling = args.finish->scaling;
  const int64_t first_column = args.first_column;
  const int64_t stride = args.output_stride;
  const Packer pack(*args.finish);
  const FirstBytes lanes(args.columns);
  Byte* const output = static_cast<Byte*>(args.output) + first_row * stride;
  // All scaling comes first, since a store of bytes would have its constants loaded again.
  Ints scaled[kVectors][kRows];
  unrolled<kVectors * kRows>([&](auto i) {
    scaled[i / kRows][i % kRows] =
        scale<kKind>(scaling, first_column + i / kRows * kLanes, sums[i / kRows][i % kRows]);
  });
  unrolled<kRows>([&](auto row) {
    const auto at = [&](int vector) { return scaled[vector % kVectors][row]; };
    lanes.store(in_order(pack({at(0), at(1), at(2), at(3)})), output + row * stride);
  });
}

// A last tile that would be short of rows moves up, and computes some a second time.
template <typename Words, bool kIsDepthwise, int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void word_tiles(const WordDotArgs& args, Range rows, Prefetcher& shared) {
  Prefetcher prefetcher = shared;
  const ScalingKind kind = kind_of(args.finish->scaling);
  for (int64_t next = rows.begin; next < rows.end; next += kRows) {
    const int64_t first_row = std::min(next, rows.end - kRows);
    Ints sums[kVectors][kRows];
    unrolled<kVectors>([&](auto vector) {
      const Ints bias = load_ints(args.bias + args.first_column + vector * kLanes);
      unrolled<kRows>([&](auto row) { sums[vector][row] = bias; });
    });
    const Byte* inputs[kRows];
    unrolled<kRows>(
        [&](auto row) { inputs[row] = args.input + args.row_offsets[first_row + row]; });
    const auto* weights = static_cast<const Byte*>(args.weights);
    for (const int64_t offset : args.depth_offsets) {
      Ints weight[kVectors];
      unrolled<kVectors>(
          [&](auto vector) { weight[vector] = load_ints(weights + vector * kByteLanes); });
      weights += kVectors * kByteLanes;
      if constexpr (!kIsDepthwise) prefetcher.step();
      unrolled<kRows>([&](auto row) {
        unrolled<kVectors>([&](auto vector) {
          const Ints words = load_words<kIsDepthwise>(inputs[row] + offset, vector);
          sums[vector][row] = Words::multiply_add(words, weight[vector], sums[vector][row]);
        });
      });
    }
    using enum ScalingKind;
    switch (kind) {
      case kNone:
        store_sums(args, first_row, sums);
        break;
      case kSmallFactors:
        finish<kSmallFactors>(args, first_row, sums);
        break;
      case kMultipliers:
        finish<kMultipliers>(args, first_row, sums);
        break;
      case kMultipliersWithTies:
        finish<kMultipliersWithTies>(args, first_row, sums);
        break;
      case kAny:
        finish<kAny>(args, first_row, sums);
        break;
    }
  }
  shared = prefetcher;
}

// Tiles of two heights cover most counts of rows exactly.
template <typename Words, bool kIsDepthwise, int kVectors>
void word_panel(const WordDotArgs& args) {
  constexpr int kTall = std::min(8, kRegisters * 3 / 4 / kVectors);
  const int64_t rows = std::ssize(args.row_offsets);
  const int64_t tiles = rows < kTall - 1 ? rows : ceil_div(rows, kTall);
  Prefetcher prefetcher(args.upcoming, args.weights, tiles * std::ssize(args.depth_offsets));
  if (rows < kTall - 1)
    return word_tiles<Words, kIsDepthwise, 1, kVectors>(args, {0, rows}, prefetcher);
  const int64_t tall_rows = std::max<int64_t>(0, rows - tiles * (kTall - 1)) * kTall;
  if (tall_rows > 0)
    word_tiles<Words, kIsDepthwise, kTall, kVectors>(args, {0, tall_rows}, prefetcher);
  if (tall_rows < rows)
    word_tiles<Words, kIsDepthwise, kTall - 1, kVectors>(args, {tall_rows, rows}, prefetcher);
}

template <typename Words, bool kIsDepthwise>
void word_dot(const WordDotArgs& args) {
  as_constant<1, kPanelVectors>(ceil_div(args.columns, kLanes), [&](auto kVectors) {
    word_panel<Words, kIsDepthwise, kVectors>(args);
  });
}

template <typename Words>
constexpr ByteKernels::Product kProductOf{word_dot<Words, false>, word_dot<Words, true>,
                                          Words::kInputOffset};

}  // namespace

constinit const ByteKernels::Product kProductOfPairs = kProductOf<Pairs>;
#if HWY_TARGET == HWY_SSE4
constinit const ByteKernels::Product kProductOfQuads{};
#else
constinit const ByteKernels::Product kProductOfQuads = kProductOf<Quads>;
#endif

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
