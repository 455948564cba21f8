// Decides whether a thread pool's workers are worth asking.
//
// On a crowded machine a worker may lose its core in the middle of a task, and keep the caller
// waiting for longer than the whole job would have taken alone. The ledger adds up what help saved
// and lost. Once it is in debt, the caller works alone for long enough to make the loss negligible.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace swath::platform {

class HelpLedger {
 public:
  using Clock = std::chrono::steady_clock;

  // Any thread may ask.
  bool advises_help(Clock::time_point now) const {
    return now >= alone_until_.load(std::memory_order_relaxed);
  }

  // Enters a job that ended `now`, and would have taken the caller `alone`. Calls must not overlap.
  void enter(Clock::duration taken, Clock::duration alone, Clock::time_point now) {
    balance_ = std::min(balance_ + alone - taken, kMostCredit);
    if (balance_ > -kMostDebt) return;
    alone_until_.store(now + std::min(-balance_ * kRestPerLoss, kLongestRest),
                       std::memory_order_relaxed);
    balance_ = {};
  }

 private:
  // Credit rides out a single lost time slice, but not a run of them.
  static constexpr Clock::duration kMostCredit = std::chrono::milliseconds(10);
  static constexpr Clock::duration kMostDebt = std::chrono::milliseconds(1);
  static constexpr int kRestPerLoss = 100;
  static constexpr Clock::duration kLongestRest = std::chrono::milliseconds(300);

  Clock::duration balance_ = kMostCredit;
  std::atomic<Clock::time_point> alone_until_{};
};

}  // namespace swath::platform
