// Decides whether short runs are quicker on all threads or on one, by trying the other way now and
// then.
//
// Between cores that share no cache, handing over small tensors can cost more than the help saves.
// No fact of the CPU foretells that, since a hypervisor may move the cores at any time.
#pragma once

#include <algorithm>
#include <chrono>

namespace swath::runtime {

class PlanRace {
 public:
  using Duration = std::chrono::steady_clock::duration;

  bool runs_alone() const { return leader_is_alone_ != (heats_ >= kHeats); }

  // Enters a run that went as `runs_alone` said.
  void enter(Duration taken) {
    if (rest_ > Duration::zero()) {
      rest_ -= taken;
    } else if (heats_ < kHeats) {
      leader_ = std::min(leader_, taken);
      if (++heats_ == kHeats && !leader_is_alone_ && leader_ > kLongestRun)
        start_round(kLongestRest);
    } else {
      challenger_ = std::min(challenger_, taken);
      loss_ += taken - leader_;
      if (++heats_ < 2 * kHeats) return;
      if (challenger_ < leader_) leader_is_alone_ = !leader_is_alone_;
      start_round(std::min(std::chrono::abs(loss_) * kRestPerLoss, kLongestRest));
    }
  }

 private:
  // Each way is judged by its best of so many runs, of which the first meets cold caches.
  static constexpr int kHeats = 4;
  // Longer runs gain from any help, and a trial would be felt.
  static constexpr Duration kLongestRun = std::chrono::milliseconds(1);
  static constexpr int kRestPerLoss = 200;
  static constexpr Duration kFirstRest = std::chrono::milliseconds(10);
  static constexpr Duration kLongestRest = std::chrono::seconds(1);

  void start_round(Duration rest) {
    rest_ = rest;
    heats_ = 0;
    leader_ = challenger_ = Duration::max();
    loss_ = {};
  }

  bool leader_is_alone_ = false;
  Duration rest_ = kFirstRest;  // Of running time, before the next heats.
  int heats_ = 0;               // The leader's, and then the challenger's.
  Duration leader_ = Duration::max();
  Duration challenger_ = Duration::max();
  Duration loss_{};
};

}  // namespace swath::runtime
