#include "lower/bytes/pool.h"

#include <map>

#include "lower/bytes/finish.h"
#include "lower/conv/offsets.h"
#include "lower/conv/zones.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

// Goes zone by zone, since the pixels of one have the same taps and so the same divisor.
class BytePoolStage final : public Stage {
 public:
  BytePoolStage(const Target& target, const ir::Pool& op, Geometry geometry)
      : target_(target), op_(op), geometry_(std::move(geometry)), zones_(geometry_) {
    if (!op.averaging) return;
    zones_.for_each(Box(geometry_.output), [&](const Box& /*zone*/, const Box& taps) {
      finishes_.try_emplace(divisor(taps), target, op.averaging->of(divisor(taps)));
    });
  }

  std::string algorithm() const override {
    return op_.averaging ? "integer average" : "integer max pool";
  }
  Box footprint(int /*input*/, const Box& box) const override { return geometry_.footprint(box); }
  int64_t grain(int axis) const override {
    return axis == geometry_.channel_axis() ? target_.lanes() * kernels::kWordBytes : 1;
  }

  Work work(const Box& box) const override {
    const double moves = target_.vectors_in(box) * static_cast<double>(geometry_.taps().size());
    return {.moves = op_.averaging ? moves : moves / kernels::kWordBytes,
            .calls = static_cast<double>(box.pixels().pixels().size())};
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    const Layout& data = inputs[0].layout;
    const int axis = geometry_.column_axis();
    zones_.for_each(box, [&](const Box& zone, const Box& taps) {
      const Box first_taps = taps.with(axis, {taps[axis].begin, taps[axis].begin + 1});
      list_pixels(geometry_, zone, data, memory.pixels);
      list_runs(geometry_, first_taps, data, 1, 0, memory.rows);
      Loops<1> runs(zone.pixels(), {&output.layout});
      const auto run = runs.take_innermost();
      kernels::BytePoolArgs args{.input = inputs[0].as<kernels::Byte>() + box.channels().begin,
                                 .row_offsets = memory.rows.first(first_taps.size()),
                                 .taps = taps[axis].size(),
                                 .tap_stride = geometry_.along(axis).dilation * data.strides[axis],
                                 .channels = box.channels().size(),
                                 .output_stride = run.strides[0]};
      if (op_.averaging) {
        args.start = static_cast<std::int32_t>(-op_.averaging->from_zero_point * taps.size());
        args.finish = &finishes_.at(divisor(taps)).get();
      }
      int64_t first = 0;
      runs.for_each([&](const auto& offsets) {
        args.pixel_offsets = memory.pixels.subspan(first, run.size);
        args.output = output.as<kernels::Byte>() + offsets[0] + box.channels().begin;
        target_.kernels.bytes.pool(args);
        first += run.size;
      });
    });
  }

 private:
  int64_t divisor(const Box& taps) const {
    return (op_.kind == ir::Pool::Kind::kAverage ? taps : geometry_.taps()).size();
  }

  struct Memory {
    std::span<int64_t> pixels;
    std::span<int64_t> rows;
  };

  Memory take(const Box& box, Scratch& scratch) const {
    return {scratch.take<int64_t>(box.pixels().size()),
            scratch.take<int64_t>(geometry_.taps().pixels().size())};
  }

  const Target& target_;
  ir::Pool op_;
  Geometry geometry_;
  Zones zones_;
  std::map<int64_t, PackedFinish> finishes_;  // By divisor.
};

}  // namespace

std::unique_ptr<Stage> make_byte_pool(const Target& target, const ir::Pool& op, const Shape& input,
                                      const Shape& output) {
  // An overhang makes the divisor differ within a zone.
  const bool overhangs = std::ranges::any_of(op.window, &ir::WindowAxis::keeps_overhang);
  if (op.window.empty() || (overhangs && op.kind == ir::Pool::Kind::kAverageWithPadding))
    return nullptr;
  return std::make_unique<BytePoolStage>(target, op,
                                         Geometry::of(input, output, op.window, input.back()));
}

std::unique_ptr<Stage> make_byte_mean(const Target& target, const ir::Reduce& op,
                                      const Shape& input, const Shape& output) {
  if (op.axes.empty() || op.axes.front() == 0 || op.axes.back() == std::ssize(input) - 1)
    return nullptr;
  ir::Pool pool{ir::Pool::Kind::kAverage, ir::Window(input.size() - 2), op.averaging};
  for (const int axis : op.axes) pool.window[axis - 1].taps = input[axis];
  return make_byte_pool(target, pool, input, output);
}

}  // namespace swath::lower
