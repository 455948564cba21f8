#include "lower/tiles/rows.h"

#include "lower/conv/offsets.h"
#include "lower/cost_model.h"
#include "lower/tiles/weights.h"

namespace swath::lower {
namespace {

using kernels::Byte;
using kernels::kLineBytes;
using kernels::kTileSide;
using kernels::RowTile;

// Each takes the next pixel, and whichever after it lie in its rows. `last_start` is the last
// offset at which one may begin, and stay inside the input.
std::span<const RowTile> list_tiles(std::span<const int64_t> pixels, int64_t stride,
                                    int64_t last_start, std::span<RowTile> tiles) {
  std::size_t count = 0;
  for (int64_t next = 0; next < std::ssize(pixels);) {
    RowTile& tile = tiles[count++] = {std::min(pixels[next], last_start), next};
    for (int row = 0; row < kTileSide && next < std::ssize(pixels); ++row) {
      if (pixels[next] != tile.offset + row * stride) continue;
      tile.mask |= 1U << row;
      ++next;
    }
  }
  return tiles.first(count);
}

void list_offsets(const Box& pixels, const Layout& layout, std::span<int64_t> offsets) {
  const int last = pixels.rank() - 1;
  int64_t* next = offsets.data();
  pixels.pixels().for_each_index([&](const Index& row) {
    for (int64_t column = pixels[last].begin; column < pixels[last].end; ++column)
      *next++ = layout.offset_of(row) + column * layout.strides[last];
  });
}

int64_t element_bytes(const Layout& chunked) { return chunked.pieces > 0 ? 2 * chunked.pieces : 1; }

}  // namespace

TileRows::TileRows(const Target& target, Geometry geometry, Elements elements)
    : target_(target),
      geometry_(std::move(geometry)),
      elements_(elements),
      pieces_(elements == Elements::kBytes ? 1 : pieces_for(target.precision)),
      chunk_channels_(elements == Elements::kBytes ? kLineBytes : kernels::kChunkFloats),
      group_chunks_(ceil_div(geometry_.channels(), chunk_channels_)) {}

int64_t TileRows::grain(int axis) const {
  if (axis != geometry_.channel_axis()) return 1;
  if (geometry_.groups > 1) return geometry_.filters();
  return std::max<int64_t>(target_.panel_width(), kernels::kBlockColumns);
}

Work TileRows::work(const Box& box) const {
  const int axis = geometry_.column_axis();
  const Box reach = geometry_.reach(box);
  int64_t row_length = round_up(box[axis].size(), kTileSide);
  if (std::ranges::all_of(geometry_.window, [](const auto& along) { return along.stride == 1; }))
    row_length = std::min(row_length, reach[axis].size());
  const int64_t tiles = ceil_div(box.pixels().pixels().size() * row_length, kTileSide);
  const int64_t groups = geometry_.groups_of(box.channels()).size();
  const int64_t column_tiles = groups * ceil_div(box.channels().size() / groups, kTileSide);
  const auto weight_tiles = static_cast<double>(column_tiles * chunks());
  const auto products = static_cast<double>(tiles * std::ssize(kernels::piece_pairs(pieces_)));
  const auto lines = static_cast<double>(reach.pixels().size() * groups * group_chunks_ * pieces_);
  const auto blocks = static_cast<double>(ceil_div(tiles, kBlockTiles));
  return {.multiply_adds = products * weight_tiles * CostModel::kMultiplyAddsPerTileProduct,
          .moves = lines * (elements_ == Elements::kBytes ? 2 : CostModel::kMovesToSplitLine) +
                   3 * target_.vectors_in(box),
          .calls = blocks * static_cast<double>(groups) * CostModel::kCallsToConfigureTiles,
          .weight_bytes = weight_tiles * pieces_ * kernels::kTileBytes,
          .weight_passes = blocks,
          .flops = geometry_.flops(box)};
}

// An odd number of lines spreads a tile's rows over the sets of the L1 cache.
int64_t TileRows::pitch(const Box& box) const {
  return (geometry_.groups_of(box.channels()).size() * group_bytes()) | kLineBytes;
}

int64_t TileRows::column_stride() const {
  return geometry_.window.empty() ? 1 : geometry_.window.back().stride;
}

TileRows::Memory TileRows::take(const Box& box, Scratch& scratch) const {
  const int64_t pixels = box.pixels().size();
  const int64_t rows = box.pixels().pixels().size();
  const int64_t overhang = kTileSide * column_stride();  // Of the last tile.
  return {scratch.take<Byte>((geometry_.reach(box).pixels().size() + overhang) * pitch(box)),
          scratch.take<int64_t>(pixels),
          scratch.take<int64_t>(chunks()),
          scratch.take<RowTile>(rows + pixels / kTileSide),
          scratch.take<int64_t>(pixels),
          scratch.take<int64_t>(pixels)};
}

kernels::TileProduct TileRows::prepare(const Box& box, const ConvOperands& operands,
                                       const Memory& memory) const {
  const std::optional<View> direct = in_place(box, operands.data, memory);
  const View input = direct ? *direct : copied(box, operands, memory);
  const std::span pixels = memory.pixels;
  const int64_t stride = direct ? pixels[1] - pixels[0] : pitch(box) * column_stride();
  const int64_t last_start = pixels[pixels.size() - (direct ? kTileSide : 1)];
  list_runs(geometry_, geometry_.taps(), input.layout, group_chunks_, chunk_bytes(), memory.depth);
  list_offsets(box.pixels(), operands.output.layout, memory.outputs);
  if (operands.residual.data)
    list_offsets(box.pixels(), operands.residual.layout, memory.residuals);
  return {.input = input.as<Byte>(),
          .tiles = list_tiles(pixels, stride, last_start, memory.tiles),
          .row_stride = stride,
          .depth_offsets = memory.depth,
          .pieces = pieces_,
          .output_offsets = memory.outputs.data()};
}

std::optional<View> TileRows::in_place(const Box& box, const View& data,
                                       const Memory& memory) const {
  const Box reach = geometry_.reach(box);
  const bool is_in_chunks =
      has_whole_chunks() && (elements_ == Elements::kBytes || data.layout.pieces > 0);
  if (!is_in_chunks || reach != geometry_.footprint(box) || memory.pixels.size() < kTileSide)
    return std::nullopt;
  View bytes = data;
  for (int64_t& stride : bytes.layout.strides) stride *= element_bytes(data.layout);
  bytes.layout.offset = (data.layout.offset + reach.channels().begin) * element_bytes(data.layout);
  list_pixels(geometry_, box, bytes.layout, memory.pixels);
  const int64_t stride = memory.pixels[1] - memory.pixels[0];
  const auto is_uneven = [&](int64_t one, int64_t next) { return next - one != stride; };
  if (stride <= 0 || std::ranges::adjacent_find(memory.pixels, is_uneven) != memory.pixels.end())
    return std::nullopt;
  return bytes;
}

View TileRows::copied(const Box& box, const ConvOperands& operands, const Memory& memory) const {
  const int axis = geometry_.column_axis();
  const Box reach = geometry_.reach(box);
  const Box present = geometry_.footprint(box);
  const int64_t bytes = pitch(box);
  const View copy{memory.copy.data(), Layout::holding(reach.with(axis + 1, {0, bytes}))};
  const Range groups = geometry_.groups_of(box.channels());
  reach.pixels().pixels().for_each_index([&](Index position) {
    Range columns = present[axis];
    for (int before = 0; before < axis; ++before) {
      if (!present[before].contains(position[before])) columns = {};
    }
    if (columns.empty()) columns = {reach[axis].end, reach[axis].end};
    position[axis] = reach[axis].begin;
    Byte* const row = copy.as<Byte>() + copy.layout.offset_of(position);
    const auto place = [&](int64_t column) { return row + (column - reach[axis].begin) * bytes; };
    std::fill(row, place(columns.begin), operands.zero_point);
    std::fill(place(columns.end), place(reach[axis].end), operands.zero_point);
    position[axis] = columns.begin;
    for (int64_t group = groups.begin; group < groups.end && !columns.empty(); ++group) {
      position[axis + 1] = group * geometry_.channels();
      copy_pixels(operands.data, position, columns.size(),
                  place(columns.begin) + (group - groups.begin) * group_bytes(), bytes);
    }
  });
  list_pixels(geometry_, box, copy.layout, memory.pixels);
  return copy;
}

// The rest of a last chunk of bytes may hold anything, since its weights are zeros.
void TileRows::copy_pixels(const View& data, const Index& first, int64_t count, Byte* target,
                           int64_t pitch) const {
  const int64_t stride = data.layout.strides[geometry_.column_axis()];
  if (elements_ == Elements::kFloats && data.layout.pieces == 0) {
    return target_.kernels.tiles.split({.input = data.at(first),
                                        .rows = count,
                                        .channels = geometry_.channels(),
                                        .input_stride = stride,
                                        .pieces = pieces_,
                                        .output = target,
                                        .output_stride = pitch});
  }
  const int64_t width = element_bytes(data.layout);
  target_.kernels.bytes.copy({.rows = count,
                              .columns = geometry_.channels() * width,
                              .source = data.as<Byte>() + data.layout.offset_of(first) * width,
                              .source_strides = {stride * width, 1},
                              .target = target,
                              .target_strides = {pitch, 1}});
}

}  // namespace swath::lower
