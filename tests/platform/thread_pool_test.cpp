#include "platform/thread_pool.h"

#include <gmock/gmock.h>

#include <chrono>
#include <latch>

#include "platform/core_avoidance.h"
#include "platform/cpu.h"

namespace swath::platform {
namespace {

// The counts are plain integers, so that a race detector sees any missing order.
void expect_each_task_once(ThreadPool& pool, int tasks) {
  std::vector<int> runs(tasks);
  std::vector<std::atomic<bool>> in_use(pool.threads());
  pool.run(tasks, [&](int task, int thread) {
    EXPECT_FALSE(in_use.at(thread).exchange(true)) << "two threads have the number " << thread;
    ++runs.at(task);
    in_use.at(thread) = false;
  });
  EXPECT_THAT(runs, ::testing::Each(1));
}

TEST(ThreadPool, RunsEveryTaskOnceOnAnyNumberOfThreads) {
  for (const int threads : {1, 2, 3, 64}) {
    ThreadPool pool(threads);
    for (int round = 0; round < 200; ++round) expect_each_task_once(pool, round % 100);
  }
}

TEST(ThreadPool, ServesConcurrentCallers) {
  ThreadPool pool(3);
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 1000; ++round) expect_each_task_once(pool, round % 17);
    });
  }
}

TEST(ThreadPool, RunsAJobFromWithinATask) {
  ThreadPool pool(2);
  pool.run(4, [&](int, int) { expect_each_task_once(pool, 5); });
}

TEST(ThreadPool, WakesSleepingWorkersAndWaitsForSlowOnes) {
  constexpr int kThreads = 4;
  constexpr auto kLongerThanASpin = std::chrono::milliseconds(10);
  ThreadPool pool(kThreads);
  std::this_thread::sleep_for(kLongerThanASpin);
  std::latch all_started(kThreads);
  std::vector<int> runs(kThreads);
  pool.run(kThreads, [&](int, int thread) {
    all_started.arrive_and_wait();
    if (thread != 0) std::this_thread::sleep_for(kLongerThanASpin);
    ++runs[thread];
  });
  EXPECT_THAT(runs, ::testing::Each(1));
}

TEST(HelpLedger, AdvisesWorkingAloneForAWhileAfterALoss) {
  using std::chrono::milliseconds;
  const HelpLedger::Clock::time_point now = HelpLedger::Clock::now();
  HelpLedger ledger;
  for (int job = 0; job < 100; ++job) {
    ledger.enter(/*taken=*/milliseconds(5), /*alone=*/milliseconds(9), now);
    ledger.enter(milliseconds(5), milliseconds(1), now);
  }
  EXPECT_TRUE(ledger.advises_help(now)) << "each gain covers the next loss";
  ledger.enter(milliseconds(20), milliseconds(1), now);
  EXPECT_FALSE(ledger.advises_help(now + milliseconds(100)));
  EXPECT_TRUE(ledger.advises_help(now + milliseconds(1000)));
}

TEST(CoreAvoidance, MovesTheThreadAndThenFreesIt) {
  const int cores = usable_cores();
  const int core = current_core();
  {
    const ScopedCoreAvoidance elsewhere(core);
    EXPECT_EQ(current_core() == core, cores == 1);
  }
  EXPECT_EQ(usable_cores(), cores);
}

}  // namespace
}  // namespace swath::platform
