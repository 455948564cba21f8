#include "runtime/executor.h"

#include <cstring>
#include <utility>

#include "platform/float_state.h"

namespace swath::runtime {
namespace {

template <typename T>
void grow(std::vector<T>& items, std::size_t size) {
  if (items.size() < size) items.resize(size);
}

}  // namespace

void Executor::run(const Plan& plan, std::span<const Tensor> inputs, std::span<Tensor> outputs,
                   const Progress& progress) {
  // Reserving for both spares a later run the allocation.
  reserve(plan);
  if (!plan.alone) return run_as_planned(plan, inputs, outputs, progress);
  reserve(*plan.alone);
  if (!pool_.is_helpful()) return run_as_planned(*plan.alone, inputs, outputs, progress);

  if (std::exchange(raced_, &plan) != &plan) race_ = {};
  const auto start = Timing::Clock::now();
  run_as_planned(race_.runs_alone() ? *plan.alone : plan, inputs, outputs, progress);
  race_.enter(Timing::Clock::now() - start);
}

void Executor::run_as_planned(const Plan& plan, std::span<const Tensor> inputs,
                              std::span<Tensor> outputs, const Progress& progress) {
  bind(plan, inputs, outputs);
  // A short run is over before anyone could ask.
  constexpr double kShortRunCycles = 2e7;
  if (progress && plan.cycles({0, std::ssize(plan.steps)}) > kShortRunCycles)
    return run_reporting(plan, progress);
  run_regions(plan, /*timed=*/false);
}

std::vector<Timing> Executor::run_timed(const Plan& plan, std::span<const Tensor> inputs,
                                        std::span<Tensor> outputs) {
  reserve(plan);
  bind(plan, inputs, outputs);
  for (ThreadState& thread : threads_) thread.timings.clear();
  run_regions(plan, /*timed=*/true);
  std::vector<Timing> timings;
  for (const ThreadState& thread : threads_) {
    timings.insert(timings.end(), thread.timings.begin(), thread.timings.end());
  }
  return timings;
}

void Executor::reserve(const Plan& plan) {
  const int64_t bytes = plan.bytes();
  if (bytes > capacity_) {
    capacity_ = 0;
    memory_.reset();
    memory_ = allocate_pages(static_cast<std::size_t>(bytes));
    capacity_ = bytes;
  }
  addresses_.reserve(plan.buffers.size());
  for (ThreadState& thread : threads_) {
    grow(thread.window_starts, plan.buffers.size());
    grow(thread.inputs, plan.max_step_inputs);
  }
}

void Executor::bind(const Plan& plan, std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  for (int thread = 0; thread < plan.threads; ++thread) {
    threads_[thread].memory = memory_.get() + plan.arena_bytes + thread * plan.thread_bytes;
  }

  addresses_.clear();
  for (const Buffer& buffer : plan.buffers) {
    const void* address = buffer.data;
    if (buffer.home == Buffer::Home::kInput) address = inputs[buffer.port].data();
    if (buffer.home == Buffer::Home::kOutput) address = outputs[buffer.port].data();
    if (buffer.home == Buffer::Home::kArena) address = memory_.get() + buffer.offset;
    addresses_.push_back(const_cast<void*>(address));  // No step writes an input or a constant.
  }
}

void Executor::run_regions(const Plan& plan, bool timed) {
  const platform::ScopedFloatState float_state;
  for (const Region& region : plan.regions) {
    pool_.run(static_cast<int>(region.tasks.size()), [&](int task, int thread) {
      for (const Band& band : region.tasks[task]) run_band(plan, band, thread, timed);
    });
  }
}

void Executor::run_reporting(const Plan& plan, const Progress& progress) {
  const platform::ScopedFloatState float_state;
  const double total = plan.cycles({0, std::ssize(plan.steps)});
  double before = 0;
  auto next_report = Timing::Clock::now() + kProgressInterval;
  std::atomic<bool> has_stopped = false;
  std::exception_ptr reason;
  for (const Region& region : plan.regions) {
    const double cycles = plan.cycles(region.steps);
    double bands = 0;
    for (const Task& task : region.tasks) bands += static_cast<double>(task.size());
    std::atomic<int> bands_done = 0;
    pool_.run(static_cast<int>(region.tasks.size()), [&](int task, int thread) {
      for (const Band& band : region.tasks[task]) {
        if (has_stopped.load(std::memory_order_relaxed)) return;
        run_band(plan, band, thread, /*timed=*/false);
        const int done = bands_done.fetch_add(1, std::memory_order_relaxed);
        if (thread != 0 || Timing::Clock::now() < next_report) continue;
        try {
          report(progress, (before + cycles * done / bands) / total);
        } catch (...) {
          reason = std::current_exception();
          has_stopped = true;
        }
        next_report = Timing::Clock::now() + kProgressInterval;
      }
    });
    if (reason) std::rethrow_exception(reason);
    before += cycles;
  }
}

void Executor::run_band(const Plan& plan, const Band& band, int thread, bool timed) {
  ThreadState& state = threads_[thread];
  for (const Band::Slide& slide : band.slides) {
    const Buffer& buffer = plan.buffers[slide.buffer];
    int64_t& start = state.window_starts[slide.buffer];
    if (!slide.kept.empty() && slide.held.begin != start) {
      std::byte* const window = state.memory + buffer.offset;
      std::memmove(window + (slide.kept.begin - slide.held.begin) * buffer.element_bytes,
                   window + (slide.kept.begin - start) * buffer.element_bytes,
                   static_cast<std::size_t>(slide.kept.size() * buffer.element_bytes));
    }
    start = slide.held.begin;
  }

  Lookahead lookahead;
  for (const auto& [buffer, elements] : band.upcoming) {
    const auto* const first = static_cast<const float*>(addresses_[buffer]) + elements.begin;
    lookahead.add({first, static_cast<std::size_t>(elements.size())});
  }

  const auto set_view = [&](View& view, const Location& location) {
    view.data = addresses_[location.buffer];
    view.layout = location.layout;
    if (const Buffer& buffer = plan.buffers[location.buffer];
        buffer.home == Buffer::Home::kWindow) {
      view.data = state.memory + buffer.offset;
      view.layout.offset -= state.window_starts[location.buffer];
    }
  };
  for (const Band::Action& action : band.actions) {
    const Step& step = plan.steps[action.step];
    if (timed) state.timings.push_back({action.step, thread, Timing::Clock::now()});
    for (std::size_t i = 0; i < step.inputs.size(); ++i) set_view(state.inputs[i], step.inputs[i]);
    set_view(state.output, step.output);
    step.stage->run(action.box, {state.inputs.data(), step.inputs.size()}, state.output,
                    Scratch(state.memory + plan.scratch_offset, lookahead));
    if (timed) state.timings.back().end = Timing::Clock::now();
  }
}

}  // namespace swath::runtime
