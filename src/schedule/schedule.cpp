#include "schedule/schedule.h"

#include "schedule/bands.h"
#include "schedule/memory.h"
#include "schedule/placement.h"
#include "schedule/regions.h"

namespace swath::schedule {

runtime::Plan make_plan(lower::Program& program, std::span<const Tensor> inputs, int threads) {
  runtime::Plan plan = place(program, ir::bind(program.graph(), inputs));
  plan.threads = threads;
  Tracer tracer(plan);
  for (const RegionShape& shape : choose_regions(tracer, program.target(), threads)) {
    add_region(plan, tracer, shape, program.target().caches);
  }
  assign_memory(plan);
  const auto is_shared = [](const runtime::Region& region) { return region.tasks.size() > 1; };
  if (std::ranges::any_of(plan.regions, is_shared)) {
    plan.alone = std::make_unique<const runtime::Plan>(make_plan(program, inputs, 1));
  }
  return plan;
}

}  // namespace swath::schedule
