#include "schedule/schedule.h"

#include <set>

#include "base/errors.h"
#include "schedule/bands.h"
#include "schedule/formats.h"
#include "schedule/limits.h"
#include "schedule/memory.h"
#include "schedule/placement.h"
#include "schedule/regions.h"

namespace swath::schedule {

namespace {

runtime::Plan plan_for(lower::Program& program, const ir::Binding& binding, int threads,
                       std::optional<int64_t> frugal_rows) {
  runtime::Plan plan = place(program, binding);
  choose_formats(plan);
  plan.threads = threads;
  Tracer tracer(plan);
  for (const RegionShape& shape : choose_regions(tracer, program.target(), threads, frugal_rows)) {
    add_region(plan, tracer, shape, program.target().caches);
  }
  assign_memory(plan);
  return plan;
}

// The fastest of ever more frugal plans that fits.
runtime::Plan plan_within(lower::Program& program, const ir::Binding& binding, int threads,
                          int64_t limit) {
  int64_t least = std::numeric_limits<int64_t>::max();
  for (const std::optional<int64_t> rows : {std::optional<int64_t>(), {128}, {32}, {8}, {1}}) {
    for (const int count : std::set<int, std::greater<>>{threads, 1}) {
      runtime::Plan plan = plan_for(program, binding, count, rows);
      if (plan.bytes() <= limit) return plan;
      least = std::min(least, plan.bytes());
    }
  }
  throw past_limit("these inputs need {} bytes of working memory, but memory_limit is {}", least,
                   limit);
}

}  // namespace

runtime::Plan make_plan(lower::Program& program, std::span<const Tensor> inputs, int threads) {
  const ir::Binding binding = ir::bind(program.graph(), inputs);
  expect_within_limits(program.graph(), binding);
  if (const auto limit = program.target().memory_limit)
    return plan_within(program, binding, threads, *limit);
  runtime::Plan plan = plan_for(program, binding, threads, std::nullopt);
  // Skip connections keep large tensors alive. Past this, some time is worth a third of the memory.
  constexpr int64_t kTooManyBytes = int64_t{1} << 30;
  if (plan.bytes() > kTooManyBytes) {
    for (const int64_t rows : {128, 32, 16}) {
      runtime::Plan frugal = plan_for(program, binding, threads, rows);
      if (frugal.bytes() < plan.bytes() * 2 / 3) return frugal;
    }
  }
  const auto is_shared = [](const runtime::Region& region) { return region.tasks.size() > 1; };
  // Waiting for a worker costs a long run little, and its plan is large.
  constexpr double kLongRunCycles = 1e9;
  if (std::ranges::any_of(plan.regions, is_shared) &&
      plan.cycles({0, std::ssize(plan.steps)}) < kLongRunCycles) {
    plan.alone = std::make_unique<const runtime::Plan>(plan_for(program, binding, 1, std::nullopt));
  }
  return plan;
}

}  // namespace swath::schedule
