#include "lower/conv/block_product.h"

#include <cmath>
#include <limits>

#include "lower/cost_model.h"

namespace swath::lower {
namespace {

// Both are multiples of every tile's height. The fewer keeps each weight busy for longer than the
// next takes to come from memory.
constexpr int64_t kFewestPixels = 72;
constexpr int64_t kMostPixels = 216;
constexpr int64_t kPixelGrain = 24;

// A chunk of a panel this deep stays in the L2 cache beside the block and the upcoming chunk.
constexpr int64_t kChunkDepth = 512;

// With fewer channels than this, finding the zeros costs more than they save.
constexpr int64_t kFewestSparseChannels = 16;

// For each vector of inputs.
constexpr double kMovesToMark = 4;

// The density of later segments rarely makes up for this much over the dense kernel's cost.
constexpr double kHopelessCost = 1.1;

// A strip of this many vectors hides the latency of its multiply-adds, and still leaves its
// weights a full segment's depth in the L1 cache.
constexpr int64_t kUsualSparseVectors = 8;

}  // namespace

BlockProduct::BlockProduct(const Target& target, const Filters& filters, bool skips_zeros)
    : target_(target), filters_(filters) {
  const int64_t channels = filters.sizes().channels;
  const int64_t fitting = target.caches.level2 / 4 / (channels * kFloatBytes);
  block_pixels_ = std::clamp(fitting / kPixelGrain * kPixelGrain, kFewestPixels, kMostPixels);
  if (!skips_zeros) return;

  int64_t widest = 0;
  for_each_strip({0, filters.sizes().filters}, [&](Range strip) {
    widest = std::max(widest, round_up(strip.size(), target.lanes()));
  });
  const int64_t cached = target.caches.level1 * 7 / 8 / (widest * kFloatBytes);
  const int64_t deepest = std::clamp<int64_t>(cached / target.lanes() * target.lanes(),
                                              kFewestSparseChannels, kernels::kSegmentDepth);
  const int64_t count = ceil_div(channels, deepest);
  for (int64_t tap = 0; tap < filters.sizes().taps; ++tap) {
    const Range depth{tap * channels, (tap + 1) * channels};
    for (int64_t i = 0; i < count; ++i) segments_.push_back(depth.part(i, count, target.lanes()));
  }
}

template <typename Visit>
void BlockProduct::for_each_strip(Range outputs, const Visit& visit) const {
  while (!outputs.empty()) {
    const bool is_last = outputs.size() <= kernels::kMaxSparseVectors * target_.lanes();
    const int64_t end =
        is_last ? outputs.end : outputs.begin + kUsualSparseVectors * target_.lanes();
    visit(Range{outputs.begin, end});
    outputs.begin = end;
  }
}

double BlockProduct::sparse_cost(Range strip, double density) const {
  const int64_t vectors =
      std::min<int64_t>(ceil_div(strip.size(), target_.lanes()), kernels::kMaxSparseVectors);
  if (vectors < kernels::kMinSparseVectors) return std::numeric_limits<double>::infinity();
  return target_.forced.conv_method ? 0 : density * CostModel::sparse_penalty(vectors);
}

bool BlockProduct::can_skip_zeros(const Target& target, const Filters& filters) {
  const Filters::Sizes& sizes = filters.sizes();
  return sizes.groups == 1 && sizes.taps > 0 && sizes.channels >= kFewestSparseChannels &&
         ceil_div(sizes.filters, target.lanes()) >= kernels::kMinSparseVectors;
}

Work BlockProduct::work(int64_t pixels, Range outputs, double present) const {
  const auto rows = static_cast<double>(pixels);
  const auto depth = static_cast<double>(filters_.depth());
  const auto vectors = static_cast<double>(filters_.vectors_for(outputs));
  const auto blocks = static_cast<double>(block_count(pixels));
  const auto lanes = static_cast<double>(target_.lanes());
  Work work{.multiply_adds = rows * depth *
                             CostModel::dot_vectors(filters_.vectors_for(outputs),
                                                    target_.kernels.panel_vectors),
            .moves = rows * (vectors + 1),
            .calls = blocks * std::ceil(vectors / target_.kernels.panel_vectors),
            .weight_bytes = depth * vectors * lanes * kFloatBytes,
            .weight_passes = blocks};
  if (!segments_.empty()) {
    for_each_strip(outputs, [&](Range strip) {
      const double cost = sparse_cost(strip, present * CostModel::kDensityAfterRelu);
      const auto strip_vectors = static_cast<double>(filters_.vectors_for(strip));
      work.multiply_adds -= rows * depth * strip_vectors * std::max(0.0, 1 - cost);
    });
    work.moves += kMovesToMark * rows * depth / lanes;
  }
  return work;
}

BlockProduct::Memory BlockProduct::take(Scratch& scratch) const {
  return {scratch.take<float>(block_pixels_ * kernels::kMaxSparseVectors * target_.lanes()),
          scratch.take<std::uint64_t>(block_pixels_ * std::ssize(segments_)), scratch.lookahead()};
}

void BlockProduct::run(const Operands& operands, const Memory& memory) const {
  const Range pixels{0, std::ssize(operands.input.row_offsets)};
  const int64_t blocks = block_count(pixels.size());
  for (int64_t i = 0; i < blocks; ++i) {
    const Range part = pixels.part(i, blocks, kPixelGrain);
    Operands block = operands;
    block.input.row_offsets = operands.input.row_offsets.subspan(part.begin, part.size());
    block.output += part.begin * operands.output_stride;
    block.finish = operands.finish.advanced(part.begin * operands.finish.residual_stride);
    run_block(block, memory);
  }
}

void BlockProduct::run_block(const Operands& block, const Memory& memory) const {
  const auto dense = [&](const Filters::Panel& panel) { run_dense(block, panel, memory); };
  if (segments_.empty()) return filters_.for_each_panel(block.outputs, dense);
  const double density = mark_nonzeros(block, memory);
  for_each_strip(block.outputs, [&](Range strip) {
    if (sparse_cost(strip, density) < 1) return run_sparse(block, strip, memory);
    filters_.for_each_panel(strip, dense);
  });
}

// Returns the share of the inputs that are not zero. It gives up, and returns one, once the
// segments so far are clearly too dense to gain by.
double BlockProduct::mark_nonzeros(const Operands& block, const Memory& memory) const {
  const int64_t pixels = std::ssize(block.input.row_offsets);
  kernels::MarkArgs args{block.input, memory.masks.data()};
  int64_t nonzeros = 0;
  double density = 1;
  for (const Range segment : segments_) {
    args.input.depth_offsets = block.input.depth_offsets.subspan(segment.begin, segment.size());
    nonzeros += target_.kernels.mark_nonzeros(args);
    args.masks += pixels;
    density = static_cast<double>(nonzeros) / static_cast<double>(pixels * segment.end);
    if (sparse_cost(block.outputs, density) > kHopelessCost) return 1;
  }
  return density;
}

void BlockProduct::run_dense(const Operands& block, const Filters::Panel& panel,
                             const Memory& memory) const {
  const int64_t pixels = std::ssize(block.input.row_offsets);
  for (const Range part : block.parts) {
    const int64_t chunks = std::max<int64_t>(1, ceil_div(part.size(), kChunkDepth));
    for (int64_t i = 0; i < chunks; ++i) {
      const Range chunk = part.part(i, chunks, target_.lanes());
      kernels::DotArgs args = chunk_args(block, panel.outputs, chunk, memory);
      args.input.data += panel.group * block.group_stride;
      args.weights = panel.weights + chunk.begin * panel.pitch;
      args.weights_stride = panel.pitch;
      args.upcoming = filters_.upcoming(panel.weights + chunk.end * panel.pitch,
                                        chunk.size() * panel.pitch, pixels, *memory.lookahead);
      target_.kernels.dot(args);
    }
  }
}

void BlockProduct::run_sparse(const Operands& block, Range strip, const Memory& memory) const {
  const int64_t pixels = std::ssize(block.input.row_offsets);
  const Filters::Panel first = filters_.panel(strip.begin);
  const float* const next_strip =
      first.weights + round_up(strip.size(), target_.lanes()) * filters_.depth();
  kernels::SparseDotArgs args{.masks = memory.masks.data()};
  int64_t panels = 0;
  std::array<int64_t, args.panels.size()> pitches{};
  filters_.for_each_panel(strip, [&](const Filters::Panel& panel) {
    args.panels[panels] = panel.weights;
    pitches[panels++] = panel.pitch;
  });
  for (const Range segment : segments_) {
    const int64_t count = segment.size() * first.pitch;
    const float* const next = segment.end == filters_.depth() ? next_strip : args.panels[0] + count;
    args.dot = chunk_args(block, strip, segment, memory);
    args.upcoming_stride = first.pitch * filters_.depth();
    const bool looks_ahead = filters_.looks_ahead(*memory.lookahead);
    args.dot.upcoming = filters_.upcoming(next, count, pixels, *memory.lookahead);
    if (looks_ahead) {
      args.upcoming_stride = ceil_div(std::ssize(args.dot.upcoming), panels);
      args.dot.upcoming = args.dot.upcoming.first(args.upcoming_stride);
    }
    target_.kernels.sparse_dot(args);
    args.masks += pixels;
    for (int64_t i = 0; i < panels; ++i) args.panels[i] += segment.size() * pitches[i];
  }
}

kernels::DotArgs BlockProduct::chunk_args(const Operands& block, Range strip, Range chunk,
                                          const Memory& memory) const {
  const int64_t sums_stride = round_up(strip.size(), target_.lanes());
  const bool starts = chunk.begin == block.parts.front().begin;
  const bool ends = chunk.end == block.parts.back().end;
  return {.input = {block.input.data, block.input.row_offsets,
                    block.input.depth_offsets.subspan(chunk.begin, chunk.size())},
          .columns = strip.size(),
          .start = starts ? block.bias + strip.begin : memory.sums.data(),
          .start_stride = starts ? 0 : sums_stride,
          .output = ends ? block.output + strip.begin : memory.sums.data(),
          .output_stride = ends ? block.output_stride : sums_stride,
          .finish = ends ? block.finish.advanced(strip.begin) : kernels::Finish{}};
}

}  // namespace swath::lower
