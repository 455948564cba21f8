// Products on matrix tiles (Intel's AMX): of bytes, and of floats that are split into pieces.
//
// A float32 is the sum of three bfloat16 pieces, h + m + l, each the nearest to what the ones
// before leave. Six products of pieces keep float32's accuracy, the three of h and m about 16 bits,
// and h alone is plain bfloat16.
//
// A line is one row of a tile: 16 words. A chunk of a pixel's channels is 64 bytes in one line, or
// 32 floats in a line for each piece, whose word i has channel i below channel i + 16.
// Offsets and strides count bytes unless they say otherwise.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/bytes/bytes.h"
#include "kernels/finish.h"

namespace swath::kernels {

inline constexpr int kTileSide = 16;
inline constexpr int kLineBytes = kTileSide * kWordBytes;
inline constexpr int kTileBytes = kTileSide * kLineBytes;
inline constexpr int kChunkFloats = 2 * kTileSide;
// The sums take two by two tiles, and their operands the other four.
inline constexpr int kBlockColumns = 2 * kTileSide;

// Which piece of the input meets which of the weights. Each step reloads only one of them.
struct PiecePair {
  int input = 0;
  int weights = 0;
};

inline std::span<const PiecePair> piece_pairs(int pieces) {
  static constexpr auto kOfThree =
      std::to_array<PiecePair>({{2, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 2}, {0, 0}});
  static constexpr auto kOfTwo = std::to_array<PiecePair>({{1, 0}, {0, 0}, {0, 1}});
  if (pieces == 3) return kOfThree;
  return pieces == 2 ? kOfTwo : std::span(kOfThree).last(1);
}

// Splits rows of floats into whole chunks, filling the last with zeros.
struct SplitArgs {
  const float* input = nullptr;
  int64_t rows = 0;
  int64_t channels = 0;
  int64_t input_stride = 0;        // In floats.
  int64_t upper_half = kTileSide;  // Floats from a word's first channel to its second.
  int pieces = 0;
  Byte* output = nullptr;
  int64_t output_stride = 0;
  int64_t piece_stride = kLineBytes;
};

// Sixteen evenly spaced rows of the input. All are read, but only those in `mask` are pixels.
struct RowTile {
  int64_t offset = 0;
  int64_t first_pixel = 0;
  std::uint16_t mask = 0;
};

// sums[pixel][column] = sum over k of chunk(pixel, k) . weights[k][column]
//
// Row r of a tile has its chunk k at input + tile.offset + r * row_stride + depth_offsets[k]. A
// sum's bits do not depend on its place in a tile.
struct TileProduct {
  const Byte* input = nullptr;
  std::span<const RowTile> tiles;
  int64_t row_stride = 0;
  std::span<const int64_t> depth_offsets;
  int pieces = 1;

  // [block of columns][k][piece][half of the block][word of the chunk][column], padded with zeros.
  const Byte* weights = nullptr;
  int64_t columns = 0;

  void* output = nullptr;
  const int64_t* output_offsets = nullptr;  // By pixel, in elements.
};

// output = finish(sums + bias)
struct SplitDotArgs {
  TileProduct product;
  const float* bias = nullptr;  // Optional.
  Finish finish;
  const int64_t* residual_offsets = nullptr;  // By pixel, in place of the finish's stride.

  // Unless this is zero the output is split too, in whole chunks, of 2 bytes an element and piece.
  int output_pieces = 0;

  // [pixel][block of columns]: set to whether any sum is not finite. Splitting turns infinity into
  // NaN, so the caller must compute those again.
  bool* suspects = nullptr;
};

// The same of uint8 by int8, exactly. The rest is as in WordDotArgs.
struct ByteTileDotArgs {
  TileProduct product;
  int64_t first_column = 0;
  const std::int32_t* bias = nullptr;
  const ByteFinish* finish = nullptr;
};

// The operand of LDTILECFG and STTILECFG. All zeros is a thread that uses no tiles.
struct alignas(kLineBytes) TileConfig {
  std::uint8_t palette = 0;
  std::uint8_t start_row = 0;
  std::array<std::uint8_t, 14> reserved{};
  std::array<std::uint16_t, 16> row_bytes{};
  std::array<std::uint8_t, 16> rows{};

  bool operator==(const TileConfig&) const = default;
};

// Each product configures the thread's tiles, and puts back the configuration that it found. So
// none outlives a call, to be lost in a fork or to surprise another library.
struct TileKernels {
  void (*split)(const SplitArgs&) = nullptr;
  bool (*dot)(const SplitDotArgs&) = nullptr;  // Returns whether there is any suspect.
  void (*byte_dot)(const ByteTileDotArgs&) = nullptr;
  TileConfig (*exchange_config)(const TileConfig&) = nullptr;

  explicit operator bool() const { return dot != nullptr; }
};

}  // namespace swath::kernels
