#include "runtime/profiler.h"

#include <algorithm>
#include <numeric>

namespace swath::runtime {
namespace {

using Clock = Timing::Clock;

double seconds_between(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

double median(std::vector<double> samples) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, middle);
  return *middle;
}

// A region lasts from the end of the one before to the end of its last action. Its steps share that
// time by how long threads spent in each, so the shares add up to the run, waiting included.
std::vector<double> wall_time_by_step(const Plan& plan, std::span<const Timing> timings,
                                      Clock::time_point start) {
  std::vector<double> seconds(plan.steps.size());
  std::vector<Clock::time_point> ends(plan.steps.size(), start);
  for (const Timing& timing : timings) {
    seconds[timing.step] += seconds_between(timing.start, timing.end);
    ends[timing.step] = std::max(ends[timing.step], timing.end);
  }
  for (const Region& region : plan.regions) {
    const std::span shares = std::span(seconds).subspan(region.steps.begin, region.steps.size());
    const Clock::time_point end = ends[region.steps.end - 1];
    const double busy = std::reduce(shares.begin(), shares.end());
    for (double& share : shares) share *= busy > 0 ? seconds_between(start, end) / busy : 0;
    start = end;
  }
  return seconds;
}

double bytes_touched(const Plan& plan, const Step& step) {
  const Box whole(step.output.layout.shape());
  const auto bytes_of = [&](const Location& at, const Box& box) {
    return static_cast<double>(box.size() * plan.buffers[at.buffer].element_bytes);
  };
  double bytes = step.stage->work(whole).weight_bytes + bytes_of(step.output, whole);
  for (int i = 0; i < std::ssize(step.inputs); ++i)
    bytes += bytes_of(step.inputs[i], step.stage->footprint(i, whole));
  return bytes;
}

}  // namespace

Profile profile(Executor& executor, const Plan& plan, std::span<const Tensor> inputs,
                std::span<Tensor> outputs, int runs, double seconds_per_cycle) {
  Profile result;
  std::vector<double> run_samples;
  std::vector<std::vector<double>> step_samples(plan.steps.size());
  executor.run_timed(plan, inputs, outputs);  // Warms the caches and sizes the lists.
  for (int run = 0; run < runs; ++run) {
    const Clock::time_point start = Clock::now();
    const std::vector<Timing> timings = executor.run_timed(plan, inputs, outputs);
    run_samples.push_back(seconds_between(start, Clock::now()));

    const std::vector<double> seconds = wall_time_by_step(plan, timings, start);
    for (std::size_t step = 0; step < seconds.size(); ++step) {
      step_samples[step].push_back(seconds[step]);
    }
    result.trace.clear();
    for (const Timing& timing : timings) {
      result.trace.push_back({timing.step, timing.thread, seconds_between(start, timing.start),
                              seconds_between(timing.start, timing.end)});
    }
  }

  result.seconds = median(run_samples);
  for (int index = 0; const Region& region : plan.regions) {
    for (int64_t number = region.steps.begin; number < region.steps.end; ++number) {
      const Step& step = plan.steps[number];
      const std::span<const int64_t> shape = step.output.layout.shape();
      result.stages.push_back({.name = step.name,
                               .algorithm = step.stage->algorithm(),
                               .shape = {shape.begin(), shape.end()},
                               .region = index,
                               .flops = step.stage->work(Box(shape)).flops,
                               .bytes = bytes_touched(plan, step),
                               .seconds = median(step_samples[number]),
                               .predicted_seconds = step.predicted_cycles * seconds_per_cycle});
    }
    ++index;
  }
  return result;
}

}  // namespace swath::runtime
