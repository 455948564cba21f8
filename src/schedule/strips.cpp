#include "schedule/strips.h"

#include <map>

#include "base/memory.h"

namespace swath::schedule {
namespace {

using runtime::Box;
using runtime::Layout;

constexpr int kColumns = 2;

// The offsets of `box` from the starts of their rows, which are `pitch` apart.
Range within_rows(Layout layout, const Box& box, int64_t pitch) {
  layout.offset -= floor_div(layout.offset, pitch) * pitch;
  for (int64_t& stride : layout.strides) {
    if (stride % pitch == 0) stride = 0;
  }
  return layout.extent(box);
}

// Calls `visit(location, part)` for each tensor inside the region that `box` of a step touches.
template <typename Visit>
void for_each_inner(const Tracer& tracer, Range steps, int64_t index, const Box& box,
                    const Visit& visit) {
  const runtime::Step& step = tracer.plan().steps[index];
  if (box.size() == 0) return;
  if (index < steps.end - 1) visit(step.output, box);
  for (int input = 0; input < std::ssize(step.inputs); ++input) {
    if (tracer.is_inside(step.inputs[input].buffer, steps))
      visit(step.inputs[input], step.stage->footprint(input, box));
  }
}

// By buffer.
std::map<int, int64_t> pitches_of(const Tracer& tracer, Range steps) {
  std::map<int, int64_t> pitches;
  for (int64_t index = steps.begin; index < steps.end - 1; ++index)
    pitches[tracer.plan().steps[index].output.buffer] = tracer.rows(index).pitch();
  return pitches;
}

}  // namespace

int64_t most_strips(const Tracer& tracer, Range steps, int64_t least_columns) {
  int64_t most = runtime::Stage::kWhole;
  const auto pitches = pitches_of(tracer, steps);
  for (int64_t index = steps.begin; index < steps.end; ++index) {
    const Rows& rows = tracer.rows(index);
    const runtime::Step& step = tracer.plan().steps[index];
    if (rows.inner_axis() != kColumns || rows.whole().rank() <= kColumns + 1 ||
        rows.whole()[1].size() == 1)
      return 1;
    most = std::min(
        most, rows.whole()[kColumns].size() / std::max(least_columns, step.stage->grain(kColumns)));
    const Layout& layout = step.output.layout;
    const bool columns_are_in_order =
        layout.strides[kColumns] >=
        layout.extent(rows.whole().with(0, {0, 1}).with(1, {0, 1}).with(kColumns, {0, 1})).size();
    if (index < steps.end - 1 && !columns_are_in_order) return 1;
    for_each_inner(tracer, steps, index, rows.whole(),
                   [&](const runtime::Location& at, const Box& part) {
                     const Range offsets = within_rows(at.layout, part, pitches.at(at.buffer));
                     if (offsets.begin < 0 || offsets.end > pitches.at(at.buffer)) most = 1;
                   });
  }
  return std::max<int64_t>(most, 1);
}

std::vector<Box> trace_strip(const Tracer& tracer, Range steps, const Box& last, int64_t index,
                             int64_t count) {
  std::vector<Box> boxes;
  for (int64_t step = steps.begin; step < steps.end; ++step)
    boxes.push_back(step < steps.end - 1 ? tracer.rows(step).whole() : last);
  if (count == 1) return boxes;

  const auto pitches = pitches_of(tracer, steps);
  std::map<int, Range> needed;  // By buffer, within its rows.
  for (int64_t at = steps.end - 1; at >= steps.begin; --at) {
    const runtime::Step& step = tracer.plan().steps[at];
    const int64_t grain = step.stage->grain(kColumns);
    Box& box = boxes[at - steps.begin];
    if (at == steps.end - 1) {
      box[kColumns] = box[kColumns].part(index, count, grain);
    } else {
      const Range first = within_rows(step.output.layout, box.with(kColumns, {0, 1}),
                                      pitches.at(step.output.buffer));
      const Range wanted = needed[step.output.buffer];
      const int64_t stride = step.output.layout.strides[kColumns];
      const int64_t begin =
          floor_div(floor_div(wanted.begin - first.end, stride) + 1, grain) * grain;
      box[kColumns] =
          wanted.empty()
              ? Range{}
              : box[kColumns].intersect(
                    {begin, round_up(ceil_div(wanted.end - first.begin, stride), grain)});
    }
    for_each_inner(tracer, steps, at, box, [&](const runtime::Location& place, const Box& part) {
      if (&place == &step.output) return;
      needed[place.buffer] =
          needed[place.buffer].hull(within_rows(place.layout, part, pitches.at(place.buffer)));
    });
  }
  return boxes;
}

void narrow_windows(runtime::Plan& plan, const Tracer& tracer, const RegionShape& shape) {
  if (shape.strips == 1) return;
  const Range steps = shape.steps;
  const auto pitches = pitches_of(tracer, steps);
  std::map<int, int64_t> widths;
  for (int64_t strip = 0; strip < shape.strips; ++strip) {
    std::map<int, Range> touched;
    for (int64_t step = steps.begin;
         const Box& box :
         trace_strip(tracer, steps, tracer.rows(steps.end - 1).whole(), strip, shape.strips)) {
      for_each_inner(tracer, steps, step++, box, [&](const runtime::Location& at, const Box& part) {
        touched[at.buffer] =
            touched[at.buffer].hull(within_rows(at.layout, part, pitches.at(at.buffer)));
        widths[at.buffer] =
            std::max(widths[at.buffer], round_up(touched[at.buffer].size(), kAlignment));
      });
    }
  }
  const auto narrow = [&](runtime::Location& at) {
    if (!widths.contains(at.buffer)) return;
    const int64_t pitch = pitches.at(at.buffer);
    at.layout.offset += floor_div(at.layout.offset, pitch) * (widths[at.buffer] - pitch);
    for (int64_t& stride : at.layout.strides) {
      if (stride % pitch == 0) stride = stride / pitch * widths[at.buffer];
    }
  };
  for (runtime::Step& step : std::span(plan.steps).subspan(steps.begin, steps.size())) {
    std::ranges::for_each(step.inputs, narrow);
    narrow(step.output);
  }
}

}  // namespace swath::schedule
