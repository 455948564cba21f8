// Splitting, and the one tile product with its two ways to finish a row of sums.
#include <bit>

#include "kernels/dot/tile.h"
#include "kernels/tiles/instructions.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// Takes the nearest bfloat16 off `rest`, and gives it in the upper half of each lane. Values that
// would round up to infinity are cut short instead.
HWY_INLINE Ints take_piece(Vector& rest) {
  constexpr std::int32_t kRoundsToInfinity = 0x7f7f8000;
  const Ints bits = hn::BitCast(Integers{}, rest);
  const auto may_round = (bits & splat_int(INT32_MAX)) < splat_int(kRoundsToInfinity);
  const Ints piece = (bits + hn::IfThenElseZero(may_round, splat_int(0x8000))) & splat_int(~0xffff);
  rest -= hn::BitCast(Floats{}, piece);
  return piece;
}

// Of one chunk, of which `count` floats are present.
HWY_INLINE void split_chunk(const SplitArgs& args, const float* input, int64_t count,
                            Byte* output) {
  const auto load_within = [&](int64_t channel, const float* source) {
    if (count >= kChunkFloats) return load(source);
    return FirstLanes(std::clamp<int64_t>(count - channel, 0, kLanes)).load(source);
  };
  for (int word = 0; word < kTileSide; word += kLanes) {
    Vector lower = load_within(word, input + word);
    Vector upper = load_within(kTileSide + word, input + args.upper_half + word);
    for (int piece = 0; piece < args.pieces; ++piece) {
      const auto lower_bits = hn::BitCast(hn::RebindToUnsigned<Integers>{}, take_piece(lower));
      const Ints words =
          hn::BitCast(Integers{}, hn::ShiftRight<16>(lower_bits)) | take_piece(upper);
      hn::StoreU(hn::BitCast(ByteTag{}, words), ByteTag{},
                 output + piece * args.piece_stride + word * kWordBytes);
    }
  }
}

HWY_FLATTEN void split(const SplitArgs& given) {
  const SplitArgs args = given;  // Stores of bytes could alias the original.
  for (int64_t row = 0; row < args.rows; ++row) {
    Byte* output = args.output + row * args.output_stride;
    for (int64_t channel = 0; channel < args.channels; channel += kChunkFloats) {
      split_chunk(args, args.input + row * args.input_stride + channel, args.channels - channel,
                  output);
      output += args.pieces * args.piece_stride;
    }
  }
}

constexpr TileConfig kFullTiles = [] {
  TileConfig config{.palette = 1};
  std::fill_n(config.row_bytes.begin(), kTileCount, kLineBytes);
  std::fill_n(config.rows.begin(), kTileCount, kTileSide);
  return config;
}();
static_assert(sizeof(TileConfig) == 64 && offsetof(TileConfig, row_bytes) == 16 &&
              offsetof(TileConfig, rows) == 48);

// Calls `finish(pixel, first column, sums)` with each pixel's sums for each block of columns. The
// rows of one block are finished between the products of the next, so that the vector unit works
// beside the tile unit.
template <typename Tiles, bool kOfBytes, typename FinishRow>
class Multiplier {
 public:
  HWY_INLINE Multiplier(const TileProduct& product, const FinishRow& finish)
      : product_(product),
        finish_(finish),
        pairs_(piece_pairs(product.pieces)),
        rows_per_step_(ceil_div(2 * kTileSide, std::ssize(product.depth_offsets))) {}

  HWY_INLINE void run() {
    const TileConfig found = Tiles::exchange_config(kFullTiles);
    const int64_t block_bytes = std::ssize(product_.depth_offsets) * chunk_bytes();
    const Byte* weights = product_.weights;
    for (int64_t column = 0; column < product_.columns; column += kBlockColumns) {
      const bool is_last = column + kBlockColumns >= product_.columns;
      upcoming_ = {weights + block_bytes, static_cast<std::size_t>(is_last ? 0 : block_bytes)};
      for (std::size_t first = 0; first < product_.tiles.size(); first += 2) {
        const std::span rows = product_.tiles.subspan(first);
        as_constant<1, 2>(std::min<int64_t>(std::ssize(rows), 2), [&](auto kRows) {
          as_constant<1, 2>(product_.columns - column > kTileSide ? 2 : 1, [&](auto kColumns) {
            multiply_block<kRows, kColumns>(rows.data(), weights, column);
          });
        });
      }
      weights += block_bytes;
    }
    finish_rows(2 * kTileSide);
    Tiles::exchange_config(found);
  }

 private:
  // Tiles 0 to 3 hold sums.
  static constexpr int kInputs = 4;
  static constexpr int kWeights = 6;
  static constexpr int64_t kRowBytes = kBlockColumns * kWordBytes;

  int64_t chunk_bytes() const { return product_.pieces * 2 * kTileBytes; }

  template <int kRows, int kColumns>
  HWY_INLINE void multiply_block(const RowTile* rows, const Byte* weights, int64_t column) {
    for_each_tile<kRows, kColumns>(
        [&](auto kRow, auto kColumn) { tiles_.template clear<2 * kRow + kColumn>(); });
    for (const int64_t offset : product_.depth_offsets) {
      multiply_chunk<kRows, kColumns>(rows, product_.input + offset, weights);
      weights += chunk_bytes();
      finish_rows(rows_per_step_);
    }
    for_each_tile<kRows, kColumns>([&](auto kRow, auto kColumn) {
      tiles_.template store<2 * kRow + kColumn>(
          sums_ + kRow * kTileSide * kRowBytes + kColumn * kLineBytes, kRowBytes);
    });
    unfinished_ = rows[0].mask;
    if constexpr (kRows == 2) unfinished_ |= std::uint32_t{rows[1].mask} << kTileSide;
    pixel_ = rows[0].first_pixel;
    column_ = column;
  }

  // Tiles are not renamed, so each is loaded as late as it can be.
  template <int kRows, int kColumns>
  HWY_INLINE void multiply_chunk(const RowTile* rows, const Byte* input, const Byte* weights) {
    PiecePair loaded{-1, -1};
    for (const PiecePair pair : pairs_) {
      for_each_tile<kRows, kColumns>([&](auto kRow, auto kColumn) {
        if (kColumn == 0 && pair.input != loaded.input)
          tiles_.template load<kInputs + kRow>(input + rows[kRow].offset + pair.input * kLineBytes,
                                               product_.row_stride);
        if (kRow == 0 && pair.weights != loaded.weights)
          tiles_.template load<kWeights + kColumn>(
              weights + (2 * pair.weights + kColumn) * kTileBytes, kLineBytes);
        if constexpr (kOfBytes) {
          tiles_.template multiply_bytes<2 * kRow + kColumn, kInputs + kRow, kWeights + kColumn>();
        } else {
          tiles_.template multiply_pieces<2 * kRow + kColumn, kInputs + kRow, kWeights + kColumn>();
        }
        prefetch();
      });
      loaded = pair;
    }
  }

  template <int kRows, int kColumns, typename Step>
  HWY_INLINE static void for_each_tile(const Step& step) {
    unrolled<kRows>(
        [&](auto kRow) { unrolled<kColumns>([&](auto kColumn) { step(kRow, kColumn); }); });
  }

  // Two lines for each product are about as many as main memory delivers in its time.
  HWY_INLINE void prefetch() {
    if (upcoming_.empty()) return;
    for (const int line : {0, kLineBytes}) prefetch_into_level2(&upcoming_[line]);
    upcoming_ = upcoming_.subspan(2 * kLineBytes);
  }

  HWY_NOINLINE HWY_FLATTEN void finish_rows(int64_t count) {
    for (; count > 0 && unfinished_ != 0; --count, unfinished_ &= unfinished_ - 1)
      finish_(pixel_++, column_, sums_ + std::countr_zero(unfinished_) * kRowBytes);
  }

  alignas(kLineBytes) Byte sums_[2 * kTileSide * kRowBytes];
  const TileProduct product_;
  const FinishRow& finish_;
  std::span<const PiecePair> pairs_;
  int64_t rows_per_step_;
  std::span<const Byte> upcoming_;

  // Of the block in `sums_`.
  int64_t pixel_ = 0;
  int64_t column_ = 0;
  std::uint32_t unfinished_ = 0;

  Tiles tiles_;
};

template <typename Tiles>
HWY_FLATTEN bool split_dot(const SplitDotArgs& args) {
  const TileProduct& product = args.product;
  const int64_t blocks = ceil_div(product.columns, kBlockColumns);
  bool has_suspects = false;
  const auto finish = [&](int64_t pixel, int64_t column, const Byte* sums) {
    const Finisher finisher(args.finish);
    const int64_t residual = args.finish.residual ? args.residual_offsets[pixel] + column : 0;
    const int64_t place = product.output_offsets[pixel] + column;
    alignas(kLineBytes) float whole[kBlockColumns];
    float* const output =
        args.output_pieces > 0 ? whole : static_cast<float*>(product.output) + place;
    Vector poison = zero();  // Becomes NaN with any sum that is not finite.
    for_each_vector(std::min<int64_t>(product.columns - column, kBlockColumns),
                    [&](int64_t offset, const auto& lanes) {
                      Vector sum = hn::BitCast(Floats{}, load_ints(sums + offset * kWordBytes));
                      if (args.bias != nullptr) sum += lanes.load(args.bias + column + offset);
                      poison = hn::MulAdd(sum, zero(), poison);
                      lanes.store(finisher(sum, residual + offset, lanes), output + offset);
                    });
    if (args.output_pieces > 0) {
      split_chunk({.pieces = args.output_pieces}, whole, kChunkFloats,
                  static_cast<Byte*>(product.output) + place * 2 * args.output_pieces);
    }
    const bool is_suspect = !hn::AllTrue(Floats{}, poison == zero());
    args.suspects[pixel * blocks + column / kBlockColumns] = is_suspect;
    has_suspects = has_suspects || is_suspect;
  };
  Multiplier<Tiles, false, decltype(finish)>(product, finish).run();
  return has_suspects;
}

template <typename Tiles>
HWY_FLATTEN void byte_dot(const ByteTileDotArgs& args) {
  const TileProduct& product = args.product;
  const auto finish = [&](int64_t pixel, int64_t block, const Byte* stored) {
    const int64_t end = std::min(product.columns, block + kBlockColumns);
    for (int64_t column = block; column < end; column += kByteLanes) {
      const int64_t count = std::min<int64_t>(end - column, kByteLanes);
      Ints sums[kWordBytes];
      for (int64_t lane = 0; lane < count; lane += kLanes) {
        sums[lane / kLanes] = load_ints(stored + (column - block + lane) * kWordBytes) +
                              load_ints(args.bias + args.first_column + column + lane);
      }
      finish_sums(*args.finish, args.first_column + column, count, sums, product.output,
                  product.output_offsets[pixel] + column);
    }
  };
  Multiplier<Tiles, true, decltype(finish)>(product, finish).run();
}

template <typename Tiles>
constexpr TileKernels kKernelsOn{split, split_dot<Tiles>, byte_dot<Tiles>, Tiles::exchange_config};

}  // namespace

constinit const TileKernels kSoftwareTiles = kKernelsOn<SoftwareTiles>;
#if HWY_TARGET == HWY_AVX3
constinit const TileKernels kHardwareTiles = kKernelsOn<HardwareTiles>;
#else
constinit const TileKernels kHardwareTiles{};
#endif

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
