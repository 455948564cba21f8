#include "lower/conv/narrow_product.h"

#include "lower/copy.h"
#include "lower/cost_model.h"

namespace swath::lower {
namespace {

using kernels::kNarrowDepth;

// Few enough for their inputs to stay in the L1 cache from one panel to the next.
constexpr int64_t kBlockPixels = 48;

// Adding up the lanes of one pixel's sums, for each panel.
constexpr double kMovesToAddLanes = 4;

Range spread(Range outputs) { return {outputs.begin * kNarrowDepth, outputs.end * kNarrowDepth}; }

Filters::Sizes narrow_sizes(Filters::Sizes sizes) {
  sizes.filters *= kNarrowDepth;
  sizes.channels /= kNarrowDepth;
  return sizes;
}

}  // namespace

bool NarrowProduct::suits(const Target& target, const Filters& filters) {
  const Filters::Sizes& sizes = filters.sizes();
  const bool fills_vectors = sizes.filters % target.lanes() == 0 && sizes.filters > target.lanes();
  return sizes.groups == 1 && filters.depth() > 0 && sizes.channels % kNarrowDepth == 0 &&
         sizes.filters < 3 * target.lanes() && !fills_vectors;
}

NarrowProduct::NarrowProduct(const Target& target, const Filters& plain, PagePool& pool)
    : target_(target), filters_(target, narrow_sizes(plain.sizes()), pool) {
  const auto [groups, filters, taps, channels, width] = plain.sizes();
  const int64_t quads = channels / kNarrowDepth;
  std::vector<float> given(filters * channels * taps);
  std::vector<float> regrouped(given.size());
  plain.unpack({given.data(), Layout::dense(Shape{filters, channels, taps})});
  const Layout by_quads = Layout::dense(Shape{filters, quads, kNarrowDepth, taps});
  const Shape by_lanes{filters, kNarrowDepth, quads, taps};
  copy_box(target, Box(by_lanes), {given.data(), by_quads.transposed(std::array{0, 2, 1, 3})},
           {regrouped.data(), Layout::dense(by_lanes)});
  filters_.pack({regrouped.data(), Layout::dense(Shape{filters * kNarrowDepth, quads, taps})});
}

Work NarrowProduct::work(int64_t pixels, Range outputs) const {
  const int64_t vectors = filters_.vectors_for(spread(outputs));
  const auto panels = static_cast<double>(ceil_div(vectors, target_.kernels.panel_vectors));
  const auto rows = static_cast<double>(pixels);
  const auto blocks = static_cast<double>(ceil_div(pixels, kBlockPixels));
  return {.multiply_adds = rows * static_cast<double>(filters_.depth()) *
                           CostModel::dot_vectors(vectors, target_.kernels.panel_vectors),
          .moves = rows * (panels * kMovesToAddLanes + 1),
          .calls = blocks * panels,
          .weight_bytes =
              static_cast<double>(filters_.depth() * vectors * target_.lanes() * kFloatBytes),
          .weight_passes = blocks};
}

void NarrowProduct::run(const BlockProduct::Operands& operands,
                        runtime::Lookahead& lookahead) const {
  const Range pixels{0, std::ssize(operands.input.row_offsets)};
  for (int64_t first = 0; first < pixels.end; first += kBlockPixels) {
    const int64_t rows = std::min(kBlockPixels, pixels.end - first);
    filters_.for_each_panel(spread(operands.outputs), [&](const Filters::Panel& panel) {
      const int64_t column = panel.outputs.begin / kNarrowDepth;
      const int64_t size = filters_.depth() * panel.pitch;
      target_.kernels.narrow_dot(
          {.input = {operands.input.data, operands.input.row_offsets.subspan(first, rows),
                     operands.input.depth_offsets},
           .weights = panel.weights,
           .weights_stride = panel.pitch,
           .columns = panel.outputs.size() / kNarrowDepth,
           .start = operands.bias + column,
           .output = operands.output + first * operands.output_stride + column,
           .output_stride = operands.output_stride,
           .finish = operands.finish.advanced(first * operands.finish.residual_stride + column),
           .upcoming = filters_.upcoming(panel.weights + size, size, rows, lookahead)});
    });
  }
}

}  // namespace swath::lower
