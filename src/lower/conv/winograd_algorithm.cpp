#include "lower/conv/winograd_algorithm.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "lower/cost_model.h"

namespace swath::lower {
namespace {

// With its weights in the L2 cache, a block is small so that its planes stay near the L1 cache.
// Otherwise it is large enough to keep each weight busy until the next has come from memory.
constexpr int64_t kTilesWithCachedWeights = 24;
constexpr int64_t kTilesWithStreamedWeights = 72;

int64_t weight_bytes(const Target& target, const WinogradScheme& scheme, const Filters& plain,
                     Range outputs) {
  const int64_t depth = scheme.slots() * scheme.words_per_tap(plain);
  return depth * plain.vectors_for(outputs) * target.lanes() * kFloatBytes;
}

int64_t tiles_per_block(const Target& target, int64_t weight_bytes) {
  const bool cached = weight_bytes <= CostModel(target.caches).cache_budget() / 2;
  return cached ? kTilesWithCachedWeights : kTilesWithStreamedWeights;
}

}  // namespace

Work winograd_work(const Target& target, const Geometry& geometry, const WinogradScheme& scheme,
                   const Filters& plain, const Box& box) {
  // Each value of a transform passes through the L2 cache, and takes its share of the additions.
  const double moves_per_value = scheme.tile_outputs() > 2 ? 4 : 2.5;

  const auto tiles = static_cast<double>(WinogradTiles(geometry, scheme).count(box));
  const auto slots = static_cast<double>(scheme.slots());
  const auto points = static_cast<double>(scheme.points());
  const auto outputs = static_cast<double>(plain.vectors_for(box.channels()));
  // A partial vector of inputs takes the transform's slower path, and counts twice. So few channels
  // that they fill none usually come as planes, which must be interleaved first.
  const int64_t words = scheme.words_in(geometry.reach(box).channels().size());
  const int64_t whole_vectors = words / target.lanes();
  const auto inputs = static_cast<double>(
      whole_vectors == 0 ? 3 : 2 * ceil_div(words, target.lanes()) - whole_vectors);
  const int64_t bytes = weight_bytes(target, scheme, plain, box.channels());
  const double blocks = std::ceil(tiles / static_cast<double>(tiles_per_block(target, bytes)));
  const double panels = std::max(std::ceil(outputs / target.kernels.panel_vectors),
                                 static_cast<double>(geometry.groups_of(box.channels()).size()));
  return {
      .multiply_adds =
          tiles * slots * static_cast<double>(scheme.words_per_tap(plain)) *
          CostModel::dot_vectors(plain.vectors_for(box.channels()), target.kernels.panel_vectors),
      .moves = tiles * (moves_per_value * (slots * inputs + points * outputs) + points * outputs),
      .calls = blocks * (panels * points + 4 * static_cast<double>(scheme.pieces().size())),
      .weight_bytes = static_cast<double>(bytes),
      .weight_passes = blocks,
      .flops = geometry.flops(box)};
}

std::string WinogradAlgorithm::name() const {
  std::vector<int64_t> sizes;
  for (const int axis : scheme_.tile_axes()) {
    if (axis != WinogradScheme::kUnused) sizes.push_back(scheme_.along(axis).outputs);
  }
  return formatted("winograd {}", fmt::join(sizes, "x"));
}

int64_t WinogradAlgorithm::grain(int axis) const {
  if (axis != geometry_.channel_axis()) return scheme_.along(axis).period();
  if (geometry_.groups == 1) return target_.panel_width();
  return std::max(geometry_.filters(), strip_at(0).end);
}

void WinogradAlgorithm::run(const Box& box, const ConvOperands& operands, Scratch scratch) const {
  const Memory memory = take(box, scratch);
  const Call call{box, operands, memory, scratch};
  list_offsets(memory);
  tiles_.for_each_block(box, memory.runs, [&](std::span<const TileRow> block) {
    const int64_t tiles = transform_inputs(call, block);
    for (int64_t output = box.channels().begin; output < box.channels().end;) {
      const Range strip = strip_at(output);
      multiply(call, tiles, strip);
      for (int64_t first_tile = 0; const TileRow& row : block) {
        transform_output(call, row, first_tile, strip);
        first_tile += row.count;
      }
      output = strip.end;
    }
  });
}

WinogradAlgorithm::Memory WinogradAlgorithm::take(const Box& box, Scratch& scratch) const {
  const int64_t most = tiles_per_block(
      target_, weight_bytes(target_, scheme_, plain_, {0, geometry_.output.back()}));
  const int64_t tiles = std::min(most, tiles_.count(box));
  const auto take_planes = [&](int64_t count, int64_t words) {
    // An odd number of lines between planes spreads a tile's values over the cache's sets.
    const int64_t tile_stride = round_up(words, target_.lanes());
    const int64_t plane_stride = (ceil_div(tiles * tile_stride, kLineFloats) | 1) * kLineFloats;
    return Planes{scratch.take<float>(count * plane_stride), tile_stride, plane_stride};
  };
  const Range channels = geometry_.reach(box).channels();
  return {channels,
          take_planes(scheme_.slots(), scheme_.words_in(channels.size())),
          take_planes(scheme_.points(), std::min(target_.panel_width(), box.channels().size())),
          scratch.take<TileRow>(tiles),
          scratch.take<int64_t>(tiles),
          scratch.take<int64_t>(filters_.depth()),
          scratch.take<int64_t>(scheme_.slots())};
}

void WinogradAlgorithm::list_offsets(const Memory& memory) const {
  const int64_t unit = scheme_.has_pairs() ? kernels::kWordBytes : 1;
  for (int64_t tile = 0; int64_t& offset : memory.tile_offsets) {
    offset = tile++ * memory.inputs.tile_stride * unit;
  }
  const int64_t words = filters_.sizes().channels;
  int64_t* offset = memory.depth_offsets.data();
  for (int64_t slot = 0; slot < scheme_.slots(); ++slot) {
    offset = std::generate_n(
        offset, words, [unit, next = (slot * memory.inputs.plane_stride - 1) * unit]() mutable {
          return next += unit;
        });
  }
  offset = memory.plane_offsets.data();
  for (const WinogradScheme::Piece& piece : scheme_.pieces()) {
    for (const int64_t slot : piece.slots) *offset++ = slot * memory.inputs.plane_stride;
  }
}

Range WinogradAlgorithm::strip_at(int64_t output) const {
  const int64_t whole_groups = target_.panel_width() / geometry_.filters() * geometry_.filters();
  if (whole_groups == 0) return filters_.panel(output).outputs;
  return {output, std::min(output + whole_groups, geometry_.output.back())};
}

int64_t WinogradAlgorithm::transform_inputs(const Call& call,
                                            std::span<const TileRow> block) const {
  const Memory& memory = call.memory;
  const View& data = call.operands.data;
  std::optional<kernels::Byte> padding;
  if (scheme_.has_pairs()) padding = call.operands.zero_point;
  int64_t tiles = 0;
  for (const TileRow& row : block) {
    std::span<const int64_t> plane_offsets = memory.plane_offsets;
    for (const WinogradScheme::Piece& piece : scheme_.pieces()) {
      const TilePlaces samples = tiles_.samples(row, piece);
      target_.kernels.winograd_input(
          {.form = piece.form,
           .run = samples.run(),
           .channels = memory.channels.size(),
           .input = data.as<std::byte>(),
           .addresses = samples.addresses(data.layout, memory.channels.begin),
           .byte_padding = padding,
           .planes = memory.inputs.values.data() + tiles * memory.inputs.tile_stride,
           .plane_offsets = plane_offsets.first(piece.slots.size()),
           .tile_stride = memory.inputs.tile_stride});
      plane_offsets = plane_offsets.subspan(piece.slots.size());
    }
    tiles += row.count;
  }
  return tiles;
}

void WinogradAlgorithm::multiply(const Call& call, int64_t tiles, Range strip) const {
  const Memory& memory = call.memory;
  const int64_t words = filters_.sizes().channels;
  filters_.for_each_panel(strip, [&](const Filters::Panel& panel) {
    const int64_t first_channel = panel.group * words - memory.channels.begin;
    kernels::DotArgs args{
        .input = {memory.inputs.values.data() + first_channel, memory.tile_offsets.first(tiles)},
        .weights = panel.weights,
        .weights_stride = panel.pitch,
        .columns = panel.outputs.size(),
        .output = memory.sums.values.data() + (panel.outputs.begin - strip.begin),
        .output_stride = memory.sums.tile_stride};
    for (const Range slots : scheme_.slots_by_point()) {
      const int64_t depth = slots.size() * words;
      args.input.depth_offsets = memory.depth_offsets.subspan(slots.begin * words, depth);
      args.upcoming = filters_.upcoming(args.weights + depth * panel.pitch, depth * panel.pitch,
                                        tiles, *call.rest.lookahead());
      dot(args);
      args.weights += depth * panel.pitch;
      args.output += memory.sums.plane_stride;
    }
  });
}

kernels::WinogradOutputArgs WinogradAlgorithm::output_args(const Call& call, const TileRow& row,
                                                           int64_t first_tile, Range strip) const {
  const ConvOperands& operands = call.operands;
  const Planes& sums = call.memory.sums;
  const TilePlaces outputs = tiles_.outputs(row);
  return {.form = scheme_.pieces().front().form,
          .run = outputs.run(),
          .channels = strip.size(),
          .planes = sums.values.data() + first_tile * sums.tile_stride,
          .plane_stride = sums.plane_stride,
          .tile_stride = sums.tile_stride,
          .bias = operands.bias + strip.begin,
          .output = operands.output.as<std::byte>(),
          .addresses = outputs.addresses(operands.output.layout, strip.begin),
          .finish = operands.finish(0, 0),
          .residual_addresses = outputs.addresses(operands.residual.layout, strip.begin)};
}

}  // namespace swath::lower
