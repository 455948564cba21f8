#include "lower/conv/direct.h"

#include <numeric>

#include "lower/conv/block_product.h"
#include "lower/copy.h"
#include "lower/cost_model.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

// Each channel of a planar input takes a cache line of its own, so only a few are read in place.
constexpr int64_t kMaxPlanarChannels = 8;

// Lists `layout.offset_of(index) - layout.offset + first` for each index of `box`, each followed by
// the next `run - 1` offsets at `run_stride`.
void list_offsets(const Box& box, const Index& strides, int64_t first, int64_t run,
                  int64_t run_stride, int64_t* offsets) {
  const Layout layout{.rank = box.rank(), .strides = strides, .offset = first};
  box.for_each_index([&](const Index& index) {
    int64_t offset = layout.offset_of(index);
    for (int64_t i = 0; i < run; ++i, offset += run_stride) *offsets++ = offset;
  });
}

// Holds `box` with the channels where `source` has them, so that rows are copied whole.
Layout holding_like(const Box& box, const Layout& source) {
  if (source.has_adjacent_channels()) return Layout::holding(box);
  Layout layout = Layout::holding(box.pixels());
  const int64_t plane = box.pixels().size();
  layout.strides[layout.rank++] = plane;
  layout.offset -= box.channels().begin * plane;
  return layout;
}

class DirectConv final : public ConvAlgorithm {
 public:
  DirectConv(const Target& target, Geometry geometry, const Filters& filters, bool skips_zeros)
      : target_(target),
        geometry_(std::move(geometry)),
        filters_(filters),
        product_(target, filters, skips_zeros),
        skips_zeros_(skips_zeros) {}

  std::string name() const override { return skips_zeros_ ? "direct, skipping zeros" : "direct"; }
  Box footprint(const Box& box) const override { return geometry_.footprint(box); }

  bool accepts_data(const Layout& layout) const override {
    return layout.has_adjacent_channels() ||
           (!skips_zeros_ && geometry_.input.back() <= kMaxPlanarChannels);
  }

  int64_t grain(int axis) const override {
    if (axis != geometry_.channel_axis()) return 1;
    return geometry_.groups == 1 ? target_.panel_width() : geometry_.filters();
  }

  Work work(const Box& box) const override {
    Work work = product_.work(box.pixels().size(), box.channels(), share_inside());
    if (is_padded(box)) work += copy_work(target_, geometry_.reach(box));
    work.flops = geometry_.flops(box);
    return work;
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    View data = operands.data;
    if (is_padded(box)) {
      const Box reach = geometry_.reach(box);
      data = {memory.padded.data(), holding_like(reach, data.layout)};
      copy_padded(target_, reach, Box(geometry_.input), operands.data, data, 0);
    }
    list_pixels(box, data.layout, memory.pixels);
    list_depth(data.layout, memory.depth);

    // A run of pixels is evenly spaced in both the output and the residual.
    Loops<2> runs(box.pixels(), {&operands.output.layout, &operands.residual.layout});
    const auto run = runs.take_innermost();
    const int64_t first_channel = box.channels().begin;
    std::span<const int64_t> pixels = memory.pixels;
    runs.for_each([&](const auto& offsets) {
      product_.run({.input = {data.floats(), pixels.first(run.size), memory.depth},
                    .group_stride = geometry_.channels() * data.layout.channel_stride(),
                    .outputs = {first_channel, box.channels().end},
                    .bias = operands.bias,
                    .output = operands.output.floats() + offsets[0],
                    .output_stride = run.strides[0],
                    .finish = operands.finish(offsets[1], run.strides[1])},
                   memory.product);
      pixels = pixels.subspan(run.size);
    });
  }

 private:
  struct Memory {
    std::span<int64_t> pixels;
    std::span<int64_t> depth;
    std::span<float> padded;
    BlockProduct::Memory product;
  };

  Memory take(const Box& box, Scratch& scratch) const {
    return {scratch.take<int64_t>(box.pixels().size()), scratch.take<int64_t>(filters_.depth()),
            scratch.take<float>(is_padded(Box(geometry_.output)) ? geometry_.reach(box).size() : 0),
            product_.take(scratch)};
  }

  bool is_padded(const Box& box) const { return geometry_.reach(box) != geometry_.footprint(box); }

  // The share of all taps that read no padding, roughly.
  double share_inside() const {
    double share = 1;
    for (int axis = 1; axis < geometry_.channel_axis(); ++axis) {
      const ir::WindowAxis& window = geometry_.along(axis);
      const int64_t outputs = geometry_.output[axis];
      const Range inputs{0, geometry_.input[axis]};
      const int64_t missing = 2 * window.taps - window.taps_inside(0, inputs).size() -
                              window.taps_inside(outputs - 1, inputs).size();
      share *= std::max(0.5, 1 - static_cast<double>(missing) /
                                     static_cast<double>(outputs * window.taps));
    }
    return share;
  }

  // Where each pixel's first tap lies.
  void list_pixels(const Box& box, const Layout& data, std::span<int64_t> offsets) const {
    Index strides = data.strides;
    int64_t first = data.offset;
    for (int axis = 1; axis < geometry_.channel_axis(); ++axis) {
      strides[axis] *= geometry_.along(axis).stride;
      first -= geometry_.along(axis).pad_begin * data.strides[axis];
    }
    const int last = geometry_.column_axis();
    list_offsets(box.pixels().pixels(), strides, first + box[last].begin * strides[last],
                 box[last].size(), strides[last], offsets.data());
  }

  // Where each tap's channels lie, from the first tap.
  void list_depth(const Layout& data, std::span<int64_t> offsets) const {
    Index strides = data.strides;
    for (int axis = 1; axis < geometry_.channel_axis(); ++axis) {
      strides[axis] *= geometry_.along(axis).dilation;
    }
    list_offsets(geometry_.taps(), strides, 0, geometry_.channels(), data.channel_stride(),
                 offsets.data());
  }

  const Target& target_;
  Geometry geometry_;
  const Filters& filters_;
  BlockProduct product_;
  bool skips_zeros_;
};

}  // namespace

std::unique_ptr<ConvAlgorithm> make_direct(const Target& target, const Geometry& geometry,
                                           const Filters& filters, bool skips_zeros) {
  return std::make_unique<DirectConv>(target, geometry, filters, skips_zeros);
}

}  // namespace swath::lower
