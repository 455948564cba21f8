#include "lower/tiles/weights.h"

#include <cstring>

#include "lower/copy.h"

namespace swath::lower {

using kernels::Byte;
using kernels::kBlockColumns;
using kernels::kChunkFloats;
using kernels::kLineBytes;
using kernels::kTileBytes;
using kernels::kTileSide;
using kernels::kWordBytes;

int pieces_for(Precision precision) {
  return precision == Precision::kHighest ? 3 : precision == Precision::kHigh ? 2 : 1;
}

Byte* split_block(const Target& target, const View& matrix, Range rows, Range columns, int pieces,
                  Byte* output) {
  const Box present = Box(matrix.layout.shape()).with(0, rows).with(1, columns);
  std::array<float, kChunkFloats * kTileSide> gathered;
  for (int64_t row = rows.begin; row < rows.end; row += kChunkFloats) {
    for (const int half : {0, 1}) {
      const int64_t column = columns.begin + half * kTileSide;
      const Box tile =
          present.with(0, {row, row + kChunkFloats}).with(1, {column, column + kTileSide});
      copy_padded(target, tile, present, matrix, {gathered.data(), Layout::holding(tile)}, 0);
      target.kernels.tiles.split({.input = gathered.data(),
                                  .rows = kTileSide,
                                  .channels = kChunkFloats,
                                  .input_stride = kTileSide,
                                  .upper_half = kTileSide * kTileSide,
                                  .pieces = pieces,
                                  .output = output + half * kTileBytes,
                                  .output_stride = kLineBytes,
                                  .piece_stride = 2 * kTileBytes});
    }
    output += block_bytes(1, pieces);
  }
  return output;
}

TileWeights::TileWeights(int64_t groups, int64_t filters, int64_t bytes_per_block, PagePool& pool)
    : filters_(filters),
      block_bytes_(bytes_per_block),
      group_bytes_(ceil_div(filters, kBlockColumns) * bytes_per_block),
      memory_(pool.allocate(static_cast<std::size_t>(groups * group_bytes_))) {}

TileWeights::TileWeights(const Target& target, const Filters& filters, PagePool& pool)
    : TileWeights(
          filters.sizes().groups, filters.sizes().filters,
          block_bytes(filters.sizes().taps * ceil_div(filters.sizes().channels, kChunkFloats),
                      pieces_for(target.precision)),
          pool) {
  const auto [groups, count, taps, channels, width] = filters.sizes();
  const Layout by_tap = Layout::dense(Shape{taps, channels, groups * count});
  std::vector<float> plain(checked_product(by_tap.shape()));
  filters.unpack({plain.data(), by_tap.transposed(std::array{2, 1, 0})});
  const View matrix{plain.data(), Layout::dense(Shape{taps * channels, groups * count})};
  Byte* next = data();
  for (int64_t group = 0; group < groups; ++group) {
    const Range outputs{group * count, (group + 1) * count};
    for (int64_t first = outputs.begin; first < outputs.end; first += kBlockColumns) {
      for (int64_t tap = 0; tap < taps; ++tap) {
        next = split_block(target, matrix, {tap * channels, (tap + 1) * channels},
                           outputs.intersect({first, first + kBlockColumns}),
                           pieces_for(target.precision), next);
      }
    }
  }
}

TileWeights::TileWeights(const Tensor& weights, const Layout& taps,
                         std::span<const std::int32_t> zero_points, int64_t groups, PagePool& pool)
    : TileWeights(
          groups, taps.sizes[0] / groups,
          block_bytes(
              checked_product(taps.shape().subspan(2)) * ceil_div(taps.sizes[1], kLineBytes), 1),
          pool) {
  std::memset(data(), 0, groups * group_bytes_);
  const auto* const bits = static_cast<const Byte*>(weights.data());
  const int64_t channels = taps.sizes[1];
  for (int64_t output = 0; output < taps.sizes[0]; ++output) {
    const int64_t column = output % filters_ % kBlockColumns;
    Byte* next = data() + offset_of(output) + column / kTileSide * kTileBytes +
                 column % kTileSide * kWordBytes;
    Box(taps.shape())
        .with(0, {output, output + 1})
        .with(1, {0, 1})
        .for_each_index([&](const Index& tap) {
          const Byte* const first = bits + taps.offset_of(tap);
          for (int64_t channel = 0; channel < channels; ++channel) {
            const int64_t word = channel % kLineBytes / kWordBytes;
            // The difference wraps around to the same byte whether or not the weights are signed.
            next[block_bytes(channel / kLineBytes, 1) + word * kLineBytes + channel % kWordBytes] =
                static_cast<Byte>(first[channel * taps.strides[1]] - zero_points[output]);
          }
          next += block_bytes(ceil_div(channels, kLineBytes), 1);
        });
  }
}

}  // namespace swath::lower
