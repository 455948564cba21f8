#include "lower/conv/winograd.h"

#include <cmath>
#include <numeric>

#include "base/format.h"
#include "lower/conv/direct.h"
#include "lower/conv/winograd_tiles.h"
#include "lower/cost_model.h"

namespace swath::lower {
namespace {

// With its weights in the L2 cache, a block is small so that its planes stay near the L1 cache.
// Otherwise it is large enough to keep each weight busy until the next has come from memory.
constexpr int64_t kTilesWithCachedWeights = 24;
constexpr int64_t kTilesWithStreamedWeights = 72;

int64_t weight_bytes(const Target& target, const WinogradScheme& scheme, const Filters& plain,
                     Range outputs) {
  const int64_t depth = scheme.slots() * plain.sizes().channels;
  return depth * plain.vectors_for(outputs) * target.lanes() * kFloatBytes;
}

int64_t tiles_per_block(const Target& target, int64_t weight_bytes) {
  const bool cached = weight_bytes <= CostModel(target.caches).cache_budget() / 2;
  return cached ? kTilesWithCachedWeights : kTilesWithStreamedWeights;
}

class WinogradConv final : public ConvAlgorithm {
 public:
  WinogradConv(const Target& target, const Geometry& geometry, const WinogradScheme& scheme,
               const Filters& transformed, const Filters& plain)
      : target_(target),
        geometry_(geometry),
        scheme_(scheme),
        tiles_(geometry_, scheme),
        filters_(transformed),
        plain_(plain),
        direct_(make_direct(target, geometry, plain, ConvMethod::kDirect)) {}

  std::string name() const override {
    std::vector<int64_t> sizes;
    for (const int axis : scheme_.tile_axes()) {
      if (axis != WinogradScheme::kUnused) sizes.push_back(scheme_.along(axis).outputs);
    }
    return formatted("winograd {}", fmt::join(sizes, "x"));
  }

  int64_t grain(int axis) const override {
    if (axis != geometry_.channel_axis()) return scheme_.along(axis).period();
    if (geometry_.groups == 1) return target_.panel_width();
    return std::max(geometry_.filters(), strip_at(0).end);
  }

  Box footprint(const Box& box) const override { return geometry_.footprint(box); }

  Work work(const Box& box) const override {
    return winograd_work(target_, geometry_, scheme_, plain_, box);
  }

  void reserve(const Box& box, Scratch& scratch) const override {
    take(box, scratch);
    Box pixel = box;
    for (int axis = 0; axis < geometry_.channel_axis(); ++axis) pixel[axis] = {0, 1};
    direct_->reserve(pixel, scratch);
  }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    const Call call{box, operands, memory, scratch};
    list_offsets(memory);
    tiles_.for_each_block(box, memory.runs, [&](std::span<const TileRow> block) {
      const int64_t tiles = transform_inputs(call, block);
      for (int64_t output = box.channels().begin; output < box.channels().end;) {
        const Range strip = strip_at(output);
        multiply(call, tiles, strip);
        transform_outputs(call, block, strip);
        output = strip.end;
      }
    });
  }

 private:
  // Planes of [tile][channel], one for each slot or point.
  struct Planes {
    std::span<float> values;
    int64_t tile_stride = 0;
    int64_t plane_stride = 0;
  };

  struct Memory {
    Range channels;  // Of the input.
    Planes inputs;
    Planes sums;
    std::span<TileRow> runs;
    std::span<int64_t> tile_offsets;
    std::span<int64_t> depth_offsets;
    std::span<int64_t> plane_offsets;  // By piece and product.
  };

  struct Call {
    const Box& box;
    const ConvOperands& operands;
    const Memory& memory;
    Scratch rest;
  };

  Memory take(const Box& box, Scratch& scratch) const {
    const int64_t most = tiles_per_block(
        target_, weight_bytes(target_, scheme_, plain_, {0, geometry_.output.back()}));
    const int64_t tiles = std::min(most, tiles_.count(box));
    const auto take_planes = [&](int64_t count, int64_t channels) {
      // An odd number of lines between planes spreads a tile's values over the cache's sets.
      const int64_t tile_stride = round_up(channels, target_.lanes());
      const int64_t plane_stride = (ceil_div(tiles * tile_stride, kLineFloats) | 1) * kLineFloats;
      return Planes{scratch.take<float>(count * plane_stride), tile_stride, plane_stride};
    };
    const Range channels = geometry_.reach(box).channels();
    return {channels,
            take_planes(scheme_.slots(), channels.size()),
            take_planes(scheme_.points(), std::min(target_.panel_width(), box.channels().size())),
            scratch.take<TileRow>(tiles),
            scratch.take<int64_t>(tiles),
            scratch.take<int64_t>(filters_.depth()),
            scratch.take<int64_t>(scheme_.slots())};
  }

  void list_offsets(const Memory& memory) const {
    for (int64_t tile = 0; int64_t& offset : memory.tile_offsets) {
      offset = tile++ * memory.inputs.tile_stride;
    }
    const int64_t channels = geometry_.channels();
    for (int64_t slot = 0; slot < scheme_.slots(); ++slot) {
      const std::span depth = memory.depth_offsets.subspan(slot * channels, channels);
      std::iota(depth.begin(), depth.end(), slot * memory.inputs.plane_stride);
    }
    int64_t* offset = memory.plane_offsets.data();
    for (const WinogradScheme::Piece& piece : scheme_.pieces()) {
      for (const int64_t slot : piece.slots) *offset++ = slot * memory.inputs.plane_stride;
    }
  }

  // The outputs that are transformed back together: a panel, or as many groups as fit in one.
  Range strip_at(int64_t output) const {
    const int64_t whole_groups = target_.panel_width() / geometry_.filters() * geometry_.filters();
    if (whole_groups == 0) return filters_.panel(output).outputs;
    return {output, std::min(output + whole_groups, geometry_.output.back())};
  }

  // Returns the number of tiles.
  int64_t transform_inputs(const Call& call, std::span<const TileRow> block) const {
    const Memory& memory = call.memory;
    const View& data = call.operands.data;
    int64_t tiles = 0;
    for (const TileRow& row : block) {
      std::span<const int64_t> plane_offsets = memory.plane_offsets;
      for (const WinogradScheme::Piece& piece : scheme_.pieces()) {
        const TilePlaces samples = tiles_.samples(row, piece);
        target_.kernels.winograd_input(
            {.form = piece.form,
             .run = samples.run(),
             .channels = memory.channels.size(),
             .input = data.floats(),
             .addresses = samples.addresses(data.layout, memory.channels.begin),
             .planes = memory.inputs.values.data() + tiles * memory.inputs.tile_stride,
             .plane_offsets = plane_offsets.first(piece.slots.size()),
             .tile_stride = memory.inputs.tile_stride});
        plane_offsets = plane_offsets.subspan(piece.slots.size());
      }
      tiles += row.count;
    }
    return tiles;
  }

  void multiply(const Call& call, int64_t tiles, Range strip) const {
    const Memory& memory = call.memory;
    const int64_t channels = geometry_.channels();
    filters_.for_each_panel(strip, [&](const Filters::Panel& panel) {
      const int64_t first_channel = panel.group * channels - memory.channels.begin;
      kernels::DotArgs args{
          .input = {memory.inputs.values.data() + first_channel, memory.tile_offsets.first(tiles)},
          .weights = panel.weights,
          .weights_stride = panel.pitch,
          .columns = panel.outputs.size(),
          .output = memory.sums.values.data() + (panel.outputs.begin - strip.begin),
          .output_stride = memory.sums.tile_stride};
      for (const Range slots : scheme_.slots_by_point()) {
        const int64_t depth = slots.size() * channels;
        args.input.depth_offsets = memory.depth_offsets.subspan(slots.begin * channels, depth);
        args.upcoming = filters_.upcoming(args.weights + depth * panel.pitch, depth * panel.pitch,
                                          tiles, *call.rest.lookahead());
        target_.kernels.dot(args);
        args.weights += depth * panel.pitch;
        args.output += memory.sums.plane_stride;
      }
    });
  }

  void transform_outputs(const Call& call, std::span<const TileRow> block, Range strip) const {
    int64_t first_tile = 0;
    for (const TileRow& row : block) {
      if (!transform_output(call, row, first_tile, strip)) {
        for (int64_t i = 0; i < row.count; ++i) {
          const TileRow tile = tiles_.part(row, {i, i + 1});
          if (!transform_output(call, tile, first_tile + i, strip)) redo(call, tile, strip);
        }
      }
      first_tile += row.count;
    }
  }

  // Returns whether all values were finite.
  bool transform_output(const Call& call, const TileRow& row, int64_t first_tile,
                        Range strip) const {
    const ConvOperands& operands = call.operands;
    const Planes& sums = call.memory.sums;
    const TilePlaces outputs = tiles_.outputs(row);
    return target_.kernels.winograd_output(
        {.form = scheme_.pieces().front().form,
         .run = outputs.run(),
         .channels = strip.size(),
         .planes = sums.values.data() + first_tile * sums.tile_stride,
         .plane_stride = sums.plane_stride,
         .tile_stride = sums.tile_stride,
         .bias = operands.bias + strip.begin,
         .output = operands.output.floats(),
         .addresses = outputs.addresses(operands.output.layout, strip.begin),
         .finish = operands.finish(0, 0),
         .residual_addresses = outputs.addresses(operands.residual.layout, strip.begin)});
  }

  void redo(const Call& call, const TileRow& tile, Range strip) const {
    Box elements = call.box.pixels();
    for (int axis = 0; axis < elements.rank(); ++axis) {
      elements[axis] = {0, scheme_.along(axis).outputs};
    }
    elements.for_each_index([&](const Index& element) {
      Box pixel = call.box.with(geometry_.channel_axis(), strip);
      for (int axis = 0; axis < elements.rank(); ++axis) {
        const int64_t position = tile.first[axis] + element[axis] * scheme_.along(axis).spacing;
        pixel[axis] = pixel[axis].intersect({position, position + 1});
      }
      if (pixel.size() > 0) direct_->run(pixel, call.operands, call.rest);
    });
  }

  const Target& target_;
  Geometry geometry_;
  const WinogradScheme& scheme_;
  WinogradTiles tiles_;
  const Filters& filters_;
  const Filters& plain_;
  std::unique_ptr<ConvAlgorithm> direct_;
};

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
  const int64_t channels = geometry.reach(box).channels().size();
  const int64_t whole_vectors = channels / target.lanes();
  const auto inputs = static_cast<double>(
      whole_vectors == 0 ? 3 : 2 * ceil_div(channels, target.lanes()) - whole_vectors);
  const int64_t bytes = weight_bytes(target, scheme, plain, box.channels());
  const double blocks = std::ceil(tiles / static_cast<double>(tiles_per_block(target, bytes)));
  const double panels = std::max(std::ceil(outputs / target.kernels.panel_vectors),
                                 static_cast<double>(geometry.groups_of(box.channels()).size()));
  return {
      .multiply_adds =
          tiles * slots * static_cast<double>(geometry.channels()) *
          CostModel::dot_vectors(plain.vectors_for(box.channels()), target.kernels.panel_vectors),
      .moves = tiles * (moves_per_value * (slots * inputs + points * outputs) + points * outputs),
      .calls = blocks * (panels * points + 4 * static_cast<double>(scheme.pieces().size())),
      .weight_bytes = static_cast<double>(bytes),
      .weight_passes = blocks,
      .flops = geometry.flops(box)};
}

std::unique_ptr<ConvAlgorithm> make_winograd(const Target& target, const Geometry& geometry,
                                             const WinogradScheme& scheme,
                                             const Filters& transformed, const Filters& plain) {
  return std::make_unique<WinogradConv>(target, geometry, scheme, transformed, plain);
}

}  // namespace swath::lower
