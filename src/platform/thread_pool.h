// Runs numbered tasks on the caller and a few workers.
//
// Each thread starts on its own share of the tasks, so that it meets the data that it left in its
// cache, and then takes what the others have not begun. The caller never waits for a worker that
// has claimed nothing, so a sleeping or descheduled one costs only its help. There is no queue: a
// second caller finds the pool busy and runs its tasks alone.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "base/memory.h"
#include "platform/help_ledger.h"

namespace swath::platform {

class ThreadPool {
 public:
  // `threads` counts the caller.
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(shares_.size()); }

  // Whether the workers have lately been in time to help. If not, work is best left in one task.
  bool is_helpful() const { return ledger_.advises_help(HelpLedger::Clock::now()); }

  // Calls `work(task, thread)` for each task below `tasks`, and returns when all are done. The
  // caller is thread 0. `work` must not throw.
  template <typename Work>
  void run(int tasks, const Work& work) {
    run(Job{tasks, &work, [](const void* context, int task, int thread) {
              (*static_cast<const Work*>(context))(task, thread);
            }});
  }

 private:
  struct Job {
    int tasks = 0;
    const void* context = nullptr;
    void (*call)(const void* context, int task, int thread) = nullptr;
  };

  struct alignas(kAlignment) Share {
    std::atomic<int> unclaimed = 0;
  };

  void run(const Job& job);
  void serve(int thread);
  int run_unclaimed_tasks(int thread);  // Returns how many.
  void start();
  void stop();
  // In a child process, whose copy of the pool has no workers and may be in the middle of a job.
  void forget_parent();
  void restart();

  // A thread may read job_ only while it holds a claim, which keeps the job from ending.
  alignas(kAlignment) Job job_;
  std::atomic<std::uint32_t> jobs_posted_ = 0;
  std::atomic<int> callers_core_;
  std::atomic<bool> stopping_ = false;
  alignas(kAlignment) std::atomic<int> unfinished_ = 0;
  // The generation of the process in which a caller has the workers, or zero.
  alignas(kAlignment) std::atomic<std::uint32_t> busy_in_ = 0;
  std::uint32_t workers_generation_ = 0;
  HelpLedger ledger_;
  alignas(kAlignment) std::vector<Share> shares_;
  std::vector<std::thread> workers_;
};

}  // namespace swath::platform
