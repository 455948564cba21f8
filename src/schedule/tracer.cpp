#include "schedule/tracer.h"

namespace swath::schedule {

Tracer::Tracer(const runtime::Plan& plan)
    : plan_(plan), uses_(plan.buffer_uses()), needed_(plan.buffers.size()) {
  for (const runtime::Step& step : plan.steps) rows_.emplace_back(step);
}

bool Tracer::can_fuse(Range steps) const {
  for (int64_t index = steps.begin; index < steps.end; ++index) {
    const runtime::Step& step = plan_.steps[index];
    if (step.stage->runs_alone()) return false;
    if (index == steps.end - 1) break;
    const int buffer = step.output.buffer;
    if (!is_inside(buffer, steps) || uses_[buffer].end > steps.end) return false;
    if (!rows_[index].are_in_order()) return false;
  }
  return true;
}

Share Tracer::share(const RegionShape& shape, int64_t task) const {
  const Rows& last = rows_[shape.steps.end - 1];
  if (shape.axis == RegionShape::kByRows) {
    return {last.part(last.all(), task, shape.tasks), last.whole()};
  }
  const int64_t grain = plan_.steps[shape.steps.begin].stage->grain(shape.axis);
  const Range part = last.whole()[shape.axis].part(task, shape.tasks, grain);
  return {last.all(), last.whole().with(shape.axis, part)};
}

std::span<const Range> Tracer::trace(Range steps, Range last_rows) {
  traced_.assign(steps.size(), last_rows);
  for (int64_t index = steps.begin; index < steps.end; ++index) {
    needed_[plan_.steps[index].output.buffer] = {};
  }
  for (int64_t index = steps.end - 1; index >= steps.begin; --index) {
    const runtime::Step& step = plan_.steps[index];
    const Rows& rows = rows_[index];
    Range& traced = traced_[index - steps.begin];
    if (index < steps.end - 1) traced = rows.widened(rows.holding(needed_[step.output.buffer]));
    for (int input = 0; input < std::ssize(step.inputs); ++input) {
      const int buffer = step.inputs[input].buffer;
      if (!is_inside(buffer, steps)) continue;
      rows.for_each_box(traced, rows.whole(), [&](const runtime::Box& box) {
        needed_[buffer] = needed_[buffer].hull(step.elements_read(input, box));
      });
    }
  }
  return traced_;
}

}  // namespace swath::schedule
