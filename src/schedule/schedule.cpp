#include "schedule/schedule.h"

#include "schedule/bands.h"
#include "schedule/memory.h"
#include "schedule/placement.h"
#include "schedule/regions.h"

namespace swath::schedule {

runtime::Plan make_plan(lower::Program& program, std::span<const Tensor> inputs, int threads) {
  runtime::Plan plan = place(program, ir::bind(program.graph(), inputs));
  Tracer tracer(plan);
  for (const RegionShape& shape : choose_regions(tracer, program.target(), threads)) {
    add_region(plan, tracer, shape, program.target().caches);
  }
  assign_memory(plan);
  return plan;
}

}  // namespace swath::schedule
