// Runs plans. An executor owns the memory of one run at a time, and keeps it for the next, so that
// a warm run allocates nothing.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <vector>

#include "platform/thread_pool.h"
#include "runtime/plan.h"
#include "runtime/plan_race.h"
#include "swath/model.h"

namespace swath::runtime {

// When one thread ran one action.
struct Timing {
  using Clock = std::chrono::steady_clock;

  int step = 0;
  int thread = 0;
  Clock::time_point start;
  Clock::time_point end;
};

inline constexpr auto kProgressInterval = std::chrono::milliseconds(20);

// Throws if the callback asks the run to stop.
inline void report(const Progress& progress, double share) {
  if (!progress(share)) throw Error(Error::Kind::kCancelled, "the run was cancelled");
}

class Executor {
 public:
  explicit Executor(platform::ThreadPool& pool) : pool_(pool), threads_(pool.threads()) {}

  // The tensors must have the plan's types and shapes.
  void run(const Plan& plan, std::span<const Tensor> inputs, std::span<Tensor> outputs,
           const Progress& progress = {});

  // The same, timing every action.
  std::vector<Timing> run_timed(const Plan& plan, std::span<const Tensor> inputs,
                                std::span<Tensor> outputs);

 private:
  struct alignas(kAlignment) ThreadState {
    std::byte* memory = nullptr;
    std::vector<int64_t> window_starts;  // By buffer.
    std::vector<View> inputs;
    View output;
    std::vector<Timing> timings;
  };

  void run_as_planned(const Plan& plan, std::span<const Tensor> inputs, std::span<Tensor> outputs,
                      const Progress& progress);
  void reserve(const Plan& plan);
  void bind(const Plan& plan, std::span<const Tensor> inputs, std::span<Tensor> outputs);
  void run_regions(const Plan& plan, bool timed);
  void run_reporting(const Plan& plan, const Progress& progress);
  void run_band(const Plan& plan, const Band& band, int thread, bool timed);

  platform::ThreadPool& pool_;
  std::shared_ptr<std::byte> memory_;
  int64_t capacity_ = 0;
  std::vector<void*> addresses_;  // By buffer, for all but windows.
  std::vector<ThreadState> threads_;
  PlanRace race_;
  const Plan* raced_ = nullptr;  // Only compared, since it may be gone.
};

}  // namespace swath::runtime
