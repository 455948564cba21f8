#include "schedule/bands.h"

#include <numeric>
#include <ranges>
#include <set>

#include "lower/cost_model.h"
#include "schedule/strips.h"

namespace swath::schedule {
namespace {

using runtime::Band;
using runtime::Task;

Task list_actions(Tracer& tracer, const RegionShape& shape, const Share& share, int64_t strip) {
  const Range steps = shape.steps;
  const std::vector<runtime::Box> within =
      trace_strip(tracer, steps, share.within, strip, shape.strips);
  const Rows& last = tracer.rows(steps.end - 1);
  std::vector<int64_t> done;  // By step: the first row that is still to be computed.
  for (const Range rows : tracer.trace(steps, share.rows)) done.push_back(rows.begin);

  Task task(std::min(shape.bands, last.grains_in(share.rows)));
  for (int64_t index = 0; Band& band : task) {
    // Tracing from the task's first row keeps this right for a step that reads backwards.
    const Range so_far{share.rows.begin, last.part(share.rows, index++, std::ssize(task)).end};
    const std::span<const Range> needed = tracer.trace(steps, so_far);
    for (int64_t step = steps.begin; step < steps.end; ++step) {
      int64_t& first = done[step - steps.begin];
      const Range next{first, std::max(first, needed[step - steps.begin].end)};
      const Rows& rows = tracer.rows(step);
      rows.for_each_box(next, within[step - steps.begin], [&](const runtime::Box& box) {
        if (box.size() > 0) band.actions.push_back({static_cast<int>(step), box});
      });
      first = next.end;
    }
  }
  return task;
}

Range elements_touched(const runtime::Plan& plan, const Band& band, int buffer) {
  Range touched;
  for (const Band::Action& action : band.actions) {
    const runtime::Step& step = plan.steps[action.step];
    if (step.output.buffer == buffer) touched = touched.hull(step.output.layout.extent(action.box));
    for (int input = 0; input < std::ssize(step.inputs); ++input) {
      if (step.inputs[input].buffer != buffer) continue;
      touched = touched.hull(step.elements_read(input, action.box));
    }
  }
  return touched;
}

// A window holds all that any later band will touch, as far as an earlier one has got. Returns the
// most elements that it holds.
int64_t add_slides(const runtime::Plan& plan, int buffer, Task& task) {
  const int64_t alignment =
      int64_t{kAlignment} / std::gcd(int64_t{kAlignment}, plan.buffers[buffer].element_bytes);
  Range later;
  for (Band& band : std::views::reverse(task)) {
    const Range touched = elements_touched(plan, band, buffer);
    later = later.hull(touched);
    band.slides.push_back({buffer, {later.begin / alignment * alignment, touched.end}});
  }
  int64_t most = 0;
  Range before;
  for (Band& band : task) {
    Band::Slide& slide = band.slides.back();
    if (slide.held.end == 0) slide.held.begin = before.begin;  // The band does not touch it.
    slide.held.end = std::max(slide.held.end, before.end);
    slide.kept = before.intersect(slide.held);
    before = slide.held;
    most = std::max(most, slide.held.size());
  }
  return most;
}

// Lists what each band will be the first to touch with the band before it, if that fits the cache.
void add_upcoming(const runtime::Plan& plan, Range steps, int64_t most_bytes, Task& task) {
  std::set<int> buffers{plan.steps[steps.end - 1].output.buffer};
  for (int64_t step = steps.begin; step < steps.end; ++step) {
    for (const runtime::Location& input : plan.steps[step].inputs) buffers.insert(input.buffer);
  }
  for (const int buffer : buffers) {
    if (plan.buffers[buffer].home == runtime::Buffer::Home::kWindow) continue;
    const int64_t bytes = plan.buffers[buffer].element_bytes;
    Range touched = elements_touched(plan, task.front(), buffer);
    for (std::size_t band = 1; band < task.size(); ++band) {
      const Range next = elements_touched(plan, task[band], buffer);
      const Range fresh{std::max(touched.end, next.begin), next.end};
      if (!fresh.empty() && next.size() * bytes <= most_bytes) {
        task[band - 1].upcoming.push_back(
            {buffer,
             {fresh.begin * bytes / lower::kFloatBytes, fresh.end * bytes / lower::kFloatBytes}});
      }
      touched = next;
    }
  }
}

}  // namespace

void add_region(runtime::Plan& plan, Tracer& tracer, const RegionShape& shape,
                const platform::Caches& caches) {
  std::vector<Task> strips;
  for (int64_t task = 0; task < shape.tasks; ++task) {
    for (int64_t strip = 0; strip < shape.strips; ++strip)
      strips.push_back(list_actions(tracer, shape, tracer.share(shape, task), strip));
  }
  narrow_windows(plan, tracer, shape);
  for (int64_t step = shape.steps.begin; step < shape.steps.end; ++step) {
    plan.steps[step].predicted_cycles = shape.cycles[step - shape.steps.begin];
    const int index = plan.steps[step].output.buffer;
    runtime::Buffer& buffer = plan.buffers[index];
    if (step == shape.steps.end - 1 || buffer.home == runtime::Buffer::Home::kWindow) continue;
    buffer.home = runtime::Buffer::Home::kWindow;
    buffer.elements = 0;
    for (Task& task : strips) {
      buffer.elements = std::max(buffer.elements, add_slides(plan, index, task));
    }
  }
  runtime::Region& region =
      plan.regions.emplace_back(runtime::Region{shape.steps, std::vector<Task>(shape.tasks)});
  for (int64_t index = 0; Task& strip : strips) {
    add_upcoming(plan, shape.steps, lower::CostModel(caches).cache_budget(), strip);
    std::ranges::move(strip, std::back_inserter(region.tasks[index++ / shape.strips]));
  }
}

}  // namespace swath::schedule
