#include "platform/thread_pool.h"

#include <gmock/gmock.h>

#include <chrono>
#include <latch>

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

}  // namespace
}  // namespace swath::platform
