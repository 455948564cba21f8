#include "platform/thread_pool.h"

#include <pthread.h>

#include <chrono>
#include <memory>
#include <system_error>

#include "base/errors.h"
#include "base/range.h"
#include "platform/core_avoidance.h"
#include "platform/float_state.h"

namespace swath::platform {
namespace {

using Clock = std::chrono::steady_clock;

// Waking a thread takes tens of microseconds, which is longer than many stages. This bridges the
// gaps within a run, and between runs in a loop.
constexpr auto kSpinTime = std::chrono::microseconds(300);

// About one part in this many of a job is work that only cutting it into tasks makes necessary.
constexpr int kSplittingOverhead = 10;

// One more in a child process than in its parent.
std::uint32_t generation() {
  static std::atomic<std::uint32_t> current = 1;
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { ++current; });
  return current.load(std::memory_order_relaxed);
}

void relax() {
#ifdef __aarch64__
  asm volatile("yield");
#else
  __builtin_ia32_pause();
#endif
}

// Returns whether `is_ready` came true in the time.
template <typename Predicate>
bool spin_until(const Predicate& is_ready) {
  constexpr int kSpinsBetweenClockReads = 32;
  const Clock::time_point deadline = Clock::now() + kSpinTime;
  do {
    for (int spin = 0; spin < kSpinsBetweenClockReads; ++spin) {
      if (is_ready()) return true;
      relax();
    }
  } while (Clock::now() < deadline);
  return false;
}

}  // namespace

ThreadPool::ThreadPool(int threads)
    : callers_core_(current_core()), shares_(static_cast<std::size_t>(threads)) {
  try {
    start();
  } catch (const std::system_error& error) {
    stop();
    throw past_limit("{} threads could not be started: {}", threads, error.what());
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::start() {
  workers_generation_ = generation();
  for (int thread = 1; thread < threads(); ++thread)
    workers_.emplace_back([this, thread] { serve(thread); });
}

void ThreadPool::forget_parent() {
  // These handles can be neither joined nor destroyed.
  for (std::thread& worker : workers_) std::construct_at(&worker);
  workers_.clear();
  for (Share& share : shares_) share.unclaimed = 0;
}

void ThreadPool::stop() {
  if (workers_generation_ != generation()) forget_parent();
  stopping_ = true;
  ++jobs_posted_;
  jobs_posted_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::restart() try {
  forget_parent();
  start();
} catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the caller takes their tasks.
}

void ThreadPool::run(const Job& job) {
  const std::uint32_t here = generation();
  if (job.tasks == 1 || threads() == 1 ||
      busy_in_.exchange(here, std::memory_order_acquire) == here) {
    for (int task = 0; task < job.tasks; ++task) job.call(job.context, task, 0);
    return;
  }
  if (workers_generation_ != here) restart();
  const Clock::time_point start = Clock::now();
  job_ = job;
  callers_core_.store(current_core(), std::memory_order_relaxed);
  unfinished_.store(job.tasks, std::memory_order_relaxed);
  for (int thread = 0; thread < threads(); ++thread) {
    const Range share = Range{0, job.tasks}.part(thread, threads());
    shares_[thread].unclaimed.store(static_cast<int>(share.size()), std::memory_order_release);
  }
  ++jobs_posted_;
  jobs_posted_.notify_all();

  const int own_tasks = run_unclaimed_tasks(0);
  const Clock::duration own_time = Clock::now() - start;
  if (!spin_until([&] { return unfinished_ == 0; })) {
    while (const int unfinished = unfinished_) unfinished_.wait(unfinished);
  }
  if (own_tasks > 0) {
    const Clock::time_point end = Clock::now();
    const Clock::duration all_tasks = own_time * job.tasks / own_tasks;
    ledger_.enter(end - start, all_tasks - all_tasks / kSplittingOverhead, end);
  }
  busy_in_.store(0, std::memory_order_release);
}

void ThreadPool::serve(int thread) {
  const ScopedFloatState float_state;
  std::uint32_t seen = 0;
  while (true) {
    if (current_core() == callers_core_ || !spin_until([&] { return jobs_posted_ != seen; })) {
      const ScopedCoreAvoidance elsewhere(callers_core_);
      jobs_posted_.wait(seen);
    }
    seen = jobs_posted_;
    if (stopping_) return;
    run_unclaimed_tasks(thread);
  }
}

int ThreadPool::run_unclaimed_tasks(int thread) {
  int done = 0;
  for (int turn = 0; turn < threads(); ++turn) {
    const int owner = (thread + turn) % threads();
    std::atomic<int>& unclaimed = shares_[owner].unclaimed;
    int left = unclaimed.load(std::memory_order_relaxed);
    while (left > 0) {
      if (!unclaimed.compare_exchange_weak(left, left - 1, std::memory_order_acquire)) continue;
      const Range share = Range{0, job_.tasks}.part(owner, threads());
      job_.call(job_.context, static_cast<int>(share.end) - left, thread);
      if (--unfinished_ == 0 && thread != 0) unfinished_.notify_one();
      ++done;
      left = unclaimed.load(std::memory_order_relaxed);
    }
  }
  return done;
}

}  // namespace swath::platform
