#include "platform/thread_pool.h"

#include <chrono>
#include <system_error>

#include "base/errors.h"
#include "base/range.h"
#include "platform/float_state.h"

namespace swath::platform {
namespace {

using Clock = std::chrono::steady_clock;

// Waking a thread takes tens of microseconds, which is longer than many stages. This bridges the
// gaps within a run, and between runs in a loop.
constexpr auto kSpinTime = std::chrono::microseconds(300);

void relax() {
#ifdef __aarch64__
  asm volatile("yield");
#else
  __builtin_ia32_pause();
#endif
}

// Returns the first value of `watched` that satisfies `is_ready`.
template <typename T, typename Predicate>
T spin_then_sleep(const std::atomic<T>& watched, const Predicate& is_ready) {
  constexpr int kSpinsBetweenClockReads = 32;
  const Clock::time_point deadline = Clock::now() + kSpinTime;
  while (true) {
    T value{};
    for (int spin = 0; spin < kSpinsBetweenClockReads; ++spin) {
      value = watched.load(std::memory_order_acquire);
      if (is_ready(value)) return value;
      relax();
    }
    if (Clock::now() > deadline) watched.wait(value);
  }
}

}  // namespace

ThreadPool::ThreadPool(int threads) : shares_(static_cast<std::size_t>(threads)) {
  try {
    for (int thread = 1; thread < threads; ++thread) {
      workers_.emplace_back([this, thread] { serve(thread); });
    }
  } catch (const std::system_error& error) {
    stop();
    throw past_limit("{} threads could not be started: {}", threads, error.what());
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping_ = true;
  ++jobs_posted_;
  jobs_posted_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run(const Job& job) {
  if (job.tasks == 1 || workers_.empty() || busy_.exchange(true, std::memory_order_acquire)) {
    for (int task = 0; task < job.tasks; ++task) job.call(job.context, task, 0);
    return;
  }
  job_ = job;
  unfinished_.store(job.tasks, std::memory_order_relaxed);
  for (int thread = 0; thread < threads(); ++thread) {
    const Range share = Range{0, job.tasks}.part(thread, threads());
    shares_[thread].unclaimed.store(static_cast<int>(share.size()), std::memory_order_release);
  }
  ++jobs_posted_;
  jobs_posted_.notify_all();

  run_unclaimed_tasks(0);
  spin_then_sleep(unfinished_, [](int unfinished) { return unfinished == 0; });
  busy_.store(false, std::memory_order_release);
}

void ThreadPool::serve(int thread) {
  const ScopedFloatState float_state;
  std::uint32_t seen = 0;
  while (true) {
    seen = spin_then_sleep(jobs_posted_, [seen](std::uint32_t posted) { return posted != seen; });
    if (stopping_) return;
    run_unclaimed_tasks(thread);
  }
}

void ThreadPool::run_unclaimed_tasks(int thread) {
  for (int turn = 0; turn < threads(); ++turn) {
    const int owner = (thread + turn) % threads();
    std::atomic<int>& unclaimed = shares_[owner].unclaimed;
    int left = unclaimed.load(std::memory_order_relaxed);
    while (left > 0) {
      if (!unclaimed.compare_exchange_weak(left, left - 1, std::memory_order_acquire)) continue;
      const Range share = Range{0, job_.tasks}.part(owner, threads());
      job_.call(job_.context, static_cast<int>(share.end) - left, thread);
      if (--unfinished_ == 0 && thread != 0) unfinished_.notify_one();
      left = unclaimed.load(std::memory_order_relaxed);
    }
  }
}

}  // namespace swath::platform
