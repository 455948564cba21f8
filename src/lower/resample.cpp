#include "lower/resample.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace swath::lower {
namespace {

using Tap = kernels::ResampleArgs::Tap;

// The taps of each output position along one axis. Their offsets count positions.
struct AxisTable {
  int64_t taps_each = 1;
  std::vector<Tap> taps;  // Empty if the axis stays as it is.

  Tap tap(int64_t position, int64_t which) const {
    return taps.empty() ? Tap{position} : taps[position * taps_each + which];
  }
};

class ResampleStage final : public Stage {
 public:
  ResampleStage(const Target& target, std::string name, std::vector<AxisTable> tables)
      : target_(target), name_(std::move(name)), tables_(std::move(tables)) {
    const int last = static_cast<int>(tables_.size()) - 1;
    pixel_axis_ = last > 0 && tables_.back().taps.empty() ? last - 1 : last;
    Shape taps_each;
    for (int axis = 0; axis < pixel_axis_; ++axis) taps_each.push_back(tables_[axis].taps_each);
    row_taps_ = Box(taps_each);
  }

  std::string algorithm() const override { return name_; }

  Box footprint(int /*input*/, const Box& box) const override {
    Box result = box;
    for (int axis = 0; axis < box.rank(); ++axis) {
      const AxisTable& table = tables_[axis];
      if (table.taps.empty()) continue;
      const auto [least, most] = std::ranges::minmax(
          std::span(table.taps)
              .subspan(box[axis].begin * table.taps_each, box[axis].size() * table.taps_each),
          {}, &Tap::offset);
      result[axis] = {least.offset, most.offset + 1};
    }
    return result;
  }

  Work work(const Box& box) const override {
    const bool has_channels = pixel_axis_ < box.rank() - 1;
    const double vectors = has_channels ? target_.vectors_in(box) : static_cast<double>(box.size());
    const auto taps = static_cast<double>(row_taps_.size() * tables_[pixel_axis_].taps_each);
    return {.moves = (1 + taps) * vectors, .calls = static_cast<double>(rows_of(box).size())};
  }

  void reserve(const Box& box, Scratch& scratch) const override { take_lists(box, scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Layout& input = inputs[0].layout;
    const auto [rows, taps] = take_lists(box, scratch);
    const AxisTable& table = tables_[pixel_axis_];
    for (int64_t i = 0; i < std::ssize(taps); ++i) {
      taps[i] = table.tap(box[pixel_axis_].begin + i / table.taps_each, i % table.taps_each);
      taps[i].offset *= input.strides[pixel_axis_];
    }

    const Range channels = pixel_axis_ < box.rank() - 1 ? box.channels() : Range{0, 1};
    kernels::ResampleArgs args{.input = inputs[0].floats(),
                               .rows = rows,
                               .taps = taps,
                               .taps_per_pixel = table.taps_each,
                               .channels = channels.size(),
                               .output_stride = output.layout.strides[pixel_axis_]};
    rows_of(box).for_each_index([&, next_rows = rows](const Index& position) {
      Tap* row = next_rows.data();
      row_taps_.for_each_index([&](const Index& which) {
        *row = {input.offset + channels.begin};
        for (int axis = 0; axis < pixel_axis_; ++axis) {
          const Tap tap = tables_[axis].tap(position[axis], which[axis]);
          *row = {row->offset + tap.offset * input.strides[axis], row->weight * tap.weight};
        }
        ++row;
      });
      args.output = output.at(position);
      target_.kernels.resample(args);
    });
  }

 private:
  // The first element of each row of pixels.
  Box rows_of(Box box) const {
    for (int axis = pixel_axis_; axis < box.rank(); ++axis) box[axis].end = box[axis].begin + 1;
    return box;
  }

  std::pair<std::span<Tap>, std::span<Tap>> take_lists(const Box& box, Scratch& scratch) const {
    return {scratch.take<Tap>(row_taps_.size()),
            scratch.take<Tap>(box[pixel_axis_].size() * tables_[pixel_axis_].taps_each)};
  }

  const Target& target_;
  std::string name_;
  std::vector<AxisTable> tables_;
  int pixel_axis_ = 0;  // The kernel runs along this axis, with any after it as channels.
  Box row_taps_;        // The combinations of taps on the axes before it.
};

// Where an output lies in the input. This is in float because ties must fall as exporters expect.
float source_position(const ir::Resize& op, int64_t output, float scale, int64_t inputs,
                      int64_t outputs) {
  using enum ir::Resize::Mapping;
  const auto x = static_cast<float>(output);
  if (op.mapping == kAsymmetric) return x / scale;
  if (op.mapping != kHalfPixel && outputs == 1) return 0;
  if (op.mapping != kAlignCorners) return (x + 0.5F) / scale - 0.5F;
  return x * static_cast<float>(inputs - 1) / static_cast<float>(outputs - 1);
}

float nearest(ir::Resize::Rounding rounding, float position) {
  using enum ir::Resize::Rounding;
  const float below = std::floor(position);
  const float excess = position - below;
  const bool goes_up = (rounding == kCeil && excess > 0) ||
                       (rounding == kHalfUp && excess >= 0.5F) ||
                       (rounding == kHalfDown && excess > 0.5F);
  return goes_up ? below + 1 : below;
}

AxisTable resize_table(const ir::Resize& op, const ir::Resize::Axis& axis, int64_t inputs) {
  const int64_t outputs = axis.size.number();
  const float scale =
      axis.scale != 0 ? axis.scale : static_cast<float>(outputs) / static_cast<float>(inputs);
  if (outputs == inputs && scale == 1) return {};

  AxisTable table{.taps_each = op.mode == ir::Resize::Mode::kLinear ? 2 : 1};
  const auto index = [&](float position) {
    return std::min(static_cast<int64_t>(position), inputs - 1);
  };
  for (int64_t output = 0; output < outputs; ++output) {
    const float position = std::clamp(source_position(op, output, scale, inputs, outputs), 0.0F,
                                      static_cast<float>(inputs - 1));
    if (op.mode == ir::Resize::Mode::kNearest) {
      table.taps.push_back({index(nearest(op.rounding, position))});
    } else {
      const float excess = position - std::floor(position);
      table.taps.push_back({index(position), 1 - excess});
      table.taps.push_back({index(std::ceil(position)), excess});
    }
  }
  return table;
}

// The input that a position in the padding repeats.
int64_t repeated_position(ir::Pad::Mode mode, int64_t position, int64_t size) {
  if (mode == ir::Pad::Mode::kEdge || size == 1) return std::clamp<int64_t>(position, 0, size - 1);
  const int64_t period = mode == ir::Pad::Mode::kWrap ? size : 2 * (size - 1);
  const int64_t phase = position - floor_div(position, period) * period;
  return phase < size ? phase : period - phase;
}

}  // namespace

std::unique_ptr<Stage> make_resize(const Target& target, const ir::Resize& op, const Shape& input) {
  std::vector<AxisTable> tables;
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    tables.push_back(resize_table(op, op.axes[axis], input[axis]));
  }
  return std::make_unique<ResampleStage>(target, "resize", std::move(tables));
}

std::unique_ptr<Stage> make_repeating_pad(const Target& target, const ir::Pad& op,
                                          const Shape& input) {
  std::vector<AxisTable> tables(input.size());
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    const Range padded{-op.axes[axis].begin.number(), input[axis] + op.axes[axis].end.number()};
    if (padded.size() == input[axis]) continue;
    for (int64_t position = padded.begin; position < padded.end; ++position) {
      tables[axis].taps.push_back({repeated_position(op.mode, position, input[axis])});
    }
  }
  return std::make_unique<ResampleStage>(target, "pad", std::move(tables));
}

}  // namespace swath::lower
