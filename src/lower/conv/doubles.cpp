#include "lower/conv/doubles.h"

#include "lower/conv/offsets.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

using ir::Conv;

const double* doubles(const View& view) { return static_cast<const double*>(view.data); }

// A transposed convolution is an ordinary one, with its taps reversed, over an input that has
// zeros between its elements.
Geometry over_spread_input(Geometry geometry) {
  for (int axis = 1; ir::WindowAxis& window : geometry.window) {
    geometry.input[axis] = (geometry.input[axis] - 1) * window.stride + 1;
    window.stride = 1;
    window.pad_begin = window.span() - 1 - window.pad_begin;
    ++axis;
  }
  return geometry;
}

class DoubleConv final : public Stage {
 public:
  DoubleConv(const Target& target, const Geometry& geometry, Shape weights, bool transposed)
      : target_(target),
        geometry_(transposed ? over_spread_input(geometry) : geometry),
        weights_(std::move(weights)),
        transposed_(transposed) {
    spread_.fill(1);
    for (int axis = 1; transposed && axis < geometry.channel_axis(); ++axis) {
      spread_[axis] = geometry.along(axis).stride;
    }
  }

  std::string algorithm() const override { return "direct, float64"; }
  bool accepts_output(const Layout& layout) const override { return layout.is_dense(); }
  bool accepts_input(int input, const Layout& layout) const override {
    return input == Conv::kData ? layout.has_adjacent_channels() : layout.is_dense();
  }

  // Only whole rows are evenly spaced in the output.
  int64_t grain(int axis) const override {
    return axis == 0 || (axis == 1 && geometry_.rank() > 2) ? 1 : kWhole;
  }

  Box footprint(int input, const Box& box) const override {
    if (input == Conv::kData) return data_footprint(box);
    return Box(input == Conv::kWeights ? std::span(weights_) : std::span(weights_).first(1));
  }

  Work work(const Box& box) const override {
    const auto weights = static_cast<double>(checked_product(weights_));
    return {.multiply_adds = 2 * target_.vectors_in(box) * static_cast<double>(depth()),
            .moves = weights,
            .weight_bytes = weights * sizeof(double),
            .flops = geometry_.flops(box)};
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    const Layout padded = pad(box, inputs[Conv::kData], memory.padded);
    list_pixels(geometry_, box, padded, memory.pixels);
    list_depth(geometry_, geometry_.taps(), padded, memory.depth);
    for (int64_t first = 0; first < weights_[0];) {
      const int64_t group = first / geometry_.filters();
      const Range filters{first,
                          std::min(first + target_.lanes(), (group + 1) * geometry_.filters())};
      pack(filters, inputs, memory.panel);
      target_.kernels.dot_of_doubles({.input = memory.padded.data() + group * geometry_.channels(),
                                      .row_offsets = memory.pixels,
                                      .depth_offsets = memory.depth,
                                      .bias = memory.panel.data(),
                                      .weights = memory.panel.data() + target_.lanes(),
                                      .columns = filters.size(),
                                      .output = static_cast<double*>(output.data) +
                                                output.layout.offset_of(box.corner()) + first,
                                      .output_stride = weights_[0]});
      first = filters.end;
    }
  }

 private:
  struct Memory {
    std::span<double> padded;
    std::span<double> panel;  // The bias, and then the weights.
    std::span<int64_t> pixels;
    std::span<int64_t> depth;
  };

  int64_t depth() const { return checked_product(weights_) / weights_[0]; }

  Box data_footprint(const Box& box) const {
    Box read = geometry_.footprint(box);
    for (int axis = 0; axis < read.rank(); ++axis) {
      read[axis] = {ceil_div(read[axis].begin, spread_[axis]),
                    ceil_div(read[axis].end, spread_[axis])};
    }
    return read;
  }

  Memory take(const Box& box, Scratch& scratch) const {
    return {scratch.take<double>(geometry_.reach(box).size()),
            scratch.take<double>((1 + depth()) * target_.lanes()),
            scratch.take<int64_t>(box.pixels().size()), scratch.take<int64_t>(depth())};
  }

  Layout pad(const Box& box, const View& data, std::span<double> padded) const {
    const Layout layout = Layout::holding(geometry_.reach(box));
    std::ranges::fill(padded, 0);
    const Box present = data_footprint(box);
    if (present.size() == 0) return layout;
    Layout places = layout;
    for (int axis = 0; axis < places.rank; ++axis) places.strides[axis] *= spread_[axis];
    Loops<2> loops(present, {&data.layout, &places});
    const int64_t count = loops.take_adjacent();
    loops.for_each(
        [&](const auto& at) { std::copy_n(doubles(data) + at[0], count, &padded[at[1]]); });
    return layout;
  }

  void pack(Range filters, std::span<const View> inputs, std::span<double> panel) const {
    const View& weights = inputs[Conv::kWeights];
    const View& bias = inputs[Conv::kBias];
    const int64_t channels = geometry_.channels();
    const int64_t taps = depth() / channels;
    const int64_t lanes = target_.lanes();
    if (filters.size() < lanes) std::ranges::fill(panel, 0);
    for (int64_t lane = 0; lane < filters.size(); ++lane) {
      panel[lane] = doubles(bias)[bias.layout.offset + filters.begin + lane];
      const double* weight =
          doubles(weights) + weights.layout.offset + (filters.begin + lane) * depth();
      for (int64_t channel = 0; channel < channels; ++channel) {
        for (int64_t tap = 0; tap < taps; ++tap) {
          panel[(1 + (transposed_ ? taps - 1 - tap : tap) * channels + channel) * lanes + lane] =
              *weight++;
        }
      }
    }
  }

  const Target& target_;
  Geometry geometry_;
  Shape weights_;
  bool transposed_;
  Index spread_{};  // How far apart the data's elements lie in what the window slides over.
};

}  // namespace

std::unique_ptr<Stage> make_conv_of_doubles(const Target& target, const ir::Conv& op,
                                            std::span<const Shape> inputs, const Shape& output) {
  if (op.gated || !op.epilogue.empty()) return nullptr;
  return std::make_unique<DoubleConv>(
      target, Geometry::of(inputs[Conv::kData], output, op.window, op.groups),
      inputs[Conv::kWeights], op.transposed);
}

}  // namespace swath::lower
