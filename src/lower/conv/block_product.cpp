#include "lower/conv/block_product.h"

#include <cmath>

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

}  // namespace

BlockProduct::BlockProduct(const Target& target, const Filters& filters, bool skips_zeros)
    : target_(target), filters_(filters) {
  const int64_t channels = filters.sizes().channels;
  const int64_t fitting = target.caches.level2 / 4 / (channels * kFloatBytes);
  block_pixels_ = std::clamp(fitting / kPixelGrain * kPixelGrain, kFewestPixels, kMostPixels);
  if (!skips_zeros) return;
  const int64_t count = ceil_div(channels, kernels::kSegmentDepth);
  for (int64_t tap = 0; tap < filters.sizes().taps; ++tap) {
    const Range depth{tap * channels, (tap + 1) * channels};
    for (int64_t i = 0; i < count; ++i) segments_.push_back(depth.part(i, count, target.lanes()));
  }
}

bool BlockProduct::can_skip_zeros(const Target& target, const Filters& filters) {
  const Filters::Sizes& sizes = filters.sizes();
  return filters.are_finite() && sizes.groups == 1 && sizes.taps > 0 &&
         sizes.channels >= kFewestSparseChannels &&
         sizes.filters >= kernels::kSparseVectors * target.lanes();
}

Work BlockProduct::work(int64_t pixels, Range outputs, double present) const {
  const auto rows = static_cast<double>(pixels);
  const auto depth = static_cast<double>(filters_.depth());
  const auto vectors = static_cast<double>(filters_.vectors_for(outputs));
  const auto blocks = static_cast<double>(block_count(pixels));
  const auto lanes = static_cast<double>(target_.lanes());
  Work work{.multiply_adds = rows * depth * vectors,
            .moves = rows * (vectors + 1),
            .calls = blocks * std::ceil(vectors / target_.kernels.panel_vectors),
            .weight_bytes = depth * vectors * lanes * kFloatBytes,
            .weight_passes = blocks};
  if (!segments_.empty()) {
    const auto sparse = static_cast<double>(outputs.size() / sparse_width() * kernels::kSparseVectors);
    const double cost = present * CostModel::kDensityAfterRelu * CostModel::kSparsePenalty;
    work.multiply_adds -= rows * depth * sparse * (1 - cost);
    work.moves += 2 * rows * depth / lanes;
  }
  return work;
}

BlockProduct::Memory BlockProduct::take(Scratch& scratch) const {
  return {scratch.take<float>(block_pixels_ * sparse_width()),
          scratch.take<std::uint64_t>(block_pixels_ * std::ssize(segments_))};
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
  Range rest = block.outputs;
  if (!segments_.empty() && rest.size() >= sparse_width() && mark_sparse(block, memory)) {
    for (; rest.size() >= sparse_width(); rest.begin += sparse_width()) {
      run_sparse(block, {rest.begin, rest.begin + sparse_width()}, memory);
    }
  }
  filters_.for_each_panel(rest, [&](const auto& panel) { run_dense(block, panel, memory); });
}

// Marks the inputs that are not zero, and returns whether there are few enough of them.
bool BlockProduct::mark_sparse(const Operands& block, const Memory& memory) const {
  const int64_t pixels = std::ssize(block.input.row_offsets);
  kernels::MarkArgs args{block.input, memory.masks.data()};
  int64_t nonzeros = 0;
  for (const Range segment : segments_) {
    args.input.depth_offsets = block.input.depth_offsets.subspan(segment.begin, segment.size());
    nonzeros += target_.kernels.mark_nonzeros(args);
    args.masks += pixels;
  }
  return static_cast<double>(nonzeros) * CostModel::kSparsePenalty <
             static_cast<double>(pixels * filters_.depth()) ||
         target_.forced.conv_method.has_value();
}

void BlockProduct::run_dense(const Operands& block, const Filters::Panel& panel,
                             const Memory& memory) const {
  const Range depth{0, filters_.depth()};
  const int64_t chunks = std::max<int64_t>(1, ceil_div(depth.size(), kChunkDepth));
  for (int64_t i = 0; i < chunks; ++i) {
    const Range chunk = depth.part(i, chunks, target_.lanes());
    target_.kernels.dot(chunk_args(block, panel, panel.outputs.size(), chunk, memory));
  }
}

void BlockProduct::run_sparse(const Operands& block, Range strip, const Memory& memory) const {
  const Filters::Panel first = filters_.panel(strip.begin);
  const int64_t panel_size = first.pitch * filters_.depth();
  const std::uint64_t* masks = memory.masks.data();
  for (const Range segment : segments_) {
    kernels::DotArgs args = chunk_args(block, first, strip.size(), segment, memory);
    if (segment.end == filters_.depth()) {
      const float* const next_strip = first.weights + strip.size() * filters_.depth();
      args.upcoming = filters_.from(next_strip, std::ssize(args.upcoming));
    }
    target_.kernels.sparse_dot({args, masks, panel_size});
    masks += block.input.row_offsets.size();
  }
}

kernels::DotArgs BlockProduct::chunk_args(const Operands& block, const Filters::Panel& panel,
                                          int64_t columns, Range chunk,
                                          const Memory& memory) const {
  const int64_t column = panel.outputs.begin;
  const int64_t sums_stride = round_up(columns, target_.lanes());
  const bool starts = chunk.begin == 0;
  const bool ends = chunk.end == filters_.depth();
  return {
      .input = {block.input.data + panel.group * block.group_stride, block.input.row_offsets,
                block.input.depth_offsets.subspan(chunk.begin, chunk.size())},
      .weights = panel.weights + chunk.begin * panel.pitch,
      .weights_stride = panel.pitch,
      .columns = columns,
      .start = starts ? block.bias + column : memory.sums.data(),
      .start_stride = starts ? 0 : sums_stride,
      .output = ends ? block.output + column : memory.sums.data(),
      .output_stride = ends ? block.output_stride : sums_stride,
      .finish = ends ? block.finish.advanced(column) : kernels::Finish{},
      .upcoming = filters_.from(panel.weights + chunk.end * panel.pitch, chunk.size() * panel.pitch),
  };
}

}  // namespace swath::lower
