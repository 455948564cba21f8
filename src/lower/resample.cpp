#include "lower/resample.h"
#include "lower/copy.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace swath::lower {
namespace {

using Tap = kernels::ResampleArgs::Tap;
using VectorTaps = kernels::ElementResampleArgs::Taps;

// The taps of each output position along one axis. Their offsets count positions.
struct AxisTable {
  int64_t taps_each = 1;
  std::vector<Tap> taps;  // Empty if the axis stays as it is.

  Tap tap(int64_t position, int64_t which) const {
    return taps.empty() ? Tap{position} : taps[position * taps_each + which];
  }
};

enum class Elements : std::uint8_t { kFloats, kBytes, kFixedPointBytes };

class ResampleStage : public Stage {
 public:
  ResampleStage(const Target& target, Elements elements, std::string name,
                std::vector<AxisTable> tables)
      : target_(target), elements_(elements), name_(std::move(name)), tables_(std::move(tables)) {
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
    const int64_t channels = channels_of(box).size();
    const int64_t count = is_narrow(box)
                              ? 2 * rows_of(box).size() * row_vectors(box)
                              : box.size() / channels * ceil_div(channels, target_.lanes());
    const auto vectors = static_cast<double>(count);
    const auto taps = static_cast<double>(row_taps_.size() * tables_[pixel_axis_].taps_each);
    return {.moves = (1 + taps) * vectors, .calls = static_cast<double>(rows_of(box).size())};
  }

  void reserve(const Box& box, Scratch& scratch) const override { take_lists(box, scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Layout& input = inputs[0].layout;
    const auto [rows, taps, vector_taps] = take_lists(box, scratch);
    const AxisTable& table = tables_[pixel_axis_];
    for (int64_t i = 0; i < std::ssize(taps); ++i) {
      taps[i] = table.tap(box[pixel_axis_].begin + i / table.taps_each, i % table.taps_each);
      taps[i].offset *= input.strides[pixel_axis_];
    }

    const Range channels = channels_of(box);
    kernels::ResampleArgs args{.input = inputs[0].floats(),
                               .rows = rows,
                               .taps = taps,
                               .taps_per_pixel = table.taps_each,
                               .channels = channels.size(),
                               .output_stride = output.layout.strides[pixel_axis_]};
    const bool goes_along = is_narrow(box) && args.output_stride == channels.size() &&
                            list_vector_taps(args, vector_taps);
    const std::span<const VectorTaps> listed = vector_taps;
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
      if (goes_along) {
        return target_.kernels.resample_elements({args.input, args.rows, listed, table.taps_each,
                                                  box[pixel_axis_].size() * channels.size(),
                                                  output.at(position)});
      }
      if (elements_ == Elements::kFloats) {
        args.output = output.at(position);
        return target_.kernels.resample(args);
      }
      target_.kernels.bytes.resample(
          {inputs[0].as<kernels::Byte>(), args.rows, args.taps, args.channels,
           elements_ == Elements::kFixedPointBytes,
           output.as<kernels::Byte>() + output.layout.offset_of(position), args.output_stride});
    });
  }

 private:
  struct Lists {
    std::span<Tap> rows;
    std::span<Tap> taps;
    std::span<VectorTaps> vector_taps;
  };

  Range channels_of(const Box& box) const {
    return pixel_axis_ < box.rank() - 1 ? box.channels() : Range{0, 1};
  }

  // Whether vectors had better go along a row than along each pixel's channels.
  bool is_narrow(const Box& box) const {
    return elements_ == Elements::kFloats && 2 * channels_of(box).size() < target_.lanes();
  }

  int64_t row_vectors(const Box& box) const {
    return ceil_div(box[pixel_axis_].size() * channels_of(box).size(), target_.lanes());
  }

  // Returns false if a vector's inputs lie too far apart.
  bool list_vector_taps(const kernels::ResampleArgs& args, std::span<VectorTaps> listed) const {
    const int64_t each = args.taps_per_pixel;
    const int64_t elements = std::ssize(args.taps) / each * args.channels;
    for (int64_t index = 0; index < std::ssize(listed); ++index) {
      std::array<Tap, VectorTaps::kMostLanes> lanes;
      for (int64_t lane = 0; lane < std::ssize(lanes); ++lane) {
        const int64_t element = std::min(
            index / each * target_.lanes() + std::min(lane, target_.lanes() - 1), elements - 1);
        lanes[lane] = args.taps[element / args.channels * each + index % each];
        lanes[lane].offset += element % args.channels;
      }
      const auto [least, most] = std::ranges::minmax(lanes, {}, &Tap::offset);
      if (most.offset - least.offset > INT32_MAX) return false;
      VectorTaps& taps = listed[index] = {least.offset, most.offset - least.offset + 1};
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        taps.offsets[lane] = static_cast<std::int32_t>(lanes[lane].offset - least.offset);
        taps.weights[lane] = lanes[lane].weight;
      }
    }
    return true;
  }

  // The first element of each row of pixels.
  Box rows_of(Box box) const {
    for (int axis = pixel_axis_; axis < box.rank(); ++axis) box[axis].end = box[axis].begin + 1;
    return box;
  }

  Lists take_lists(const Box& box, Scratch& scratch) const {
    const int64_t each = tables_[pixel_axis_].taps_each;
    return {scratch.take<Tap>(row_taps_.size()), scratch.take<Tap>(box[pixel_axis_].size() * each),
            scratch.take<VectorTaps>(is_narrow(box) ? row_vectors(box) * each : 0)};
  }

  const Target& target_;
  Elements elements_;
  std::string name_;
  std::vector<AxisTable> tables_;
  int pixel_axis_ = 0;  // The kernel runs along this axis, with any after it as channels.
  Box row_taps_;        // The combinations of taps on the axes before it.
};

// Only the borders need their tables.
class RepeatingPad final : public ResampleStage {
 public:
  RepeatingPad(const Target& target, DType dtype, std::vector<AxisTable> tables, const Box& present)
      : ResampleStage(target, dtype == DType::kUInt8 ? Elements::kBytes : Elements::kFloats, "pad",
                      std::move(tables)),
        target_(target),
        element_bytes_(size_of(dtype)),
        present_(present) {}

  void reserve(const Box& box, Scratch& scratch) const override {
    for_each_border(box, box.intersect(present_),
                    [&](const Box& border) { ResampleStage::reserve(border, scratch); });
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Box inside = box.intersect(present_);
    for_each_border(box, inside, [&](const Box& border) {
      ResampleStage::run(border, inputs, output, scratch);
    });
    copy_elements(target_, element_bytes_, inside, shifted_to(inputs[0], present_), output);
  }

 private:
  const Target& target_;
  std::size_t element_bytes_;
  Box present_;  // Where the input lies in the output.
};

AxisTable resize_table(const ir::Resize& op, int axis, int64_t inputs, bool must_blend) {
  if (!must_blend && op.keeps(axis, inputs)) return {};
  AxisTable table{.taps_each = op.mode == ir::Resize::Mode::kLinear ? 2 : 1};
  for (int64_t output = 0; output < op.axes[axis].size.number(); ++output) {
    const auto [first, second, weight] = op.source(axis, inputs, output);
    table.taps.push_back({first, 1 - weight});
    if (table.taps_each == 2) table.taps.push_back({second, weight});
  }
  return table;
}

}  // namespace

std::unique_ptr<Stage> make_resize(const Target& target, const ir::Resize& op, DType dtype,
                                   const Shape& input) {
  using enum ir::Resize::Arithmetic;
  const bool blends_bytes = dtype == DType::kUInt8 && op.mode == ir::Resize::Mode::kLinear;
  if (blends_bytes && op.arithmetic == kOnnx) return nullptr;
  std::vector<AxisTable> tables;
  for (int axis = 0; axis < std::ssize(input); ++axis) {
    tables.push_back(resize_table(op, axis, input[axis], blends_bytes && (axis == 1 || axis == 2)));
  }
  const Elements bytes =
      op.arithmetic == kTfliteFixedPoint ? Elements::kFixedPointBytes : Elements::kBytes;
  return std::make_unique<ResampleStage>(target, dtype == DType::kUInt8 ? bytes : Elements::kFloats,
                                         "resize", std::move(tables));
}

std::unique_ptr<Stage> make_repeating_pad(const Target& target, const ir::Pad& op, DType dtype,
                                          const Shape& input) {
  std::vector<AxisTable> tables(input.size());
  const Box present = padded_place(op, input);
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    const Range padded{-op.axes[axis].begin.number(), input[axis] + op.axes[axis].end.number()};
    if (padded == Range{0, input[axis]}) continue;
    for (int64_t position = padded.begin; position < padded.end; ++position) {
      tables[axis].taps.push_back({repeated_position(op.mode, position, input[axis])});
    }
  }
  return std::make_unique<RepeatingPad>(target, dtype, std::move(tables), present);
}

int64_t repeated_position(ir::Pad::Mode mode, int64_t position, int64_t size) {
  if (mode == ir::Pad::Mode::kEdge || size == 1) return std::clamp<int64_t>(position, 0, size - 1);
  const int64_t period = mode == ir::Pad::Mode::kWrap ? size : 2 * (size - 1);
  const int64_t phase = position - floor_div(position, period) * period;
  return phase < size ? phase : period - phase;
}

}  // namespace swath::lower
