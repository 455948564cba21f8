// The one place where work becomes time. Lowering asks it to choose algorithms, and scheduling to
// choose regions, bands and the cuts between threads.
//
// It knows sizes of caches and rates per cycle that hold, roughly, for any recent core. It names no
// shape and times nothing, so its choices, and with them a result's bits, are the same on every
// run.
#pragma once

#include "lower/target.h"

namespace swath::lower {

class CostModel {
 public:
  // Vector multiply-adds that a core can start in one cycle.
  static constexpr double kMultiplyAddsPerCycle = 2;

  // Posting tasks to other threads and waiting for the last of them.
  static constexpr double kForkJoinCycles = 4000;

  // Setting up a stage for one box takes as long as this many kernel calls.
  static constexpr double kCallsPerBox = 8;

  // What so many vectors across cost the dot. A last panel of one loads more than it multiplies.
  static double dot_vectors(int64_t vectors, int64_t panel_vectors) {
    return static_cast<double>(vectors) + (vectors % panel_vectors == 1 ? 0.45 : 0);
  }

  // A sparse dot loads a weight for every multiply-add, and an input and a row's sums for every
  // few. Each of its multiply-adds costs this many of the dense kernel's.
  static double sparse_penalty(int64_t vectors) { return 1.1 + 3 / static_cast<double>(vectors); }

  // On Sapphire Rapids, tiles that are fed from the L2 cache reach 1,650 GFLOP/s where vectors
  // reach 152. A tile product is 512 vector multiply-adds of arithmetic.
  static constexpr double kMultiplyAddsPerTileProduct = 512 * 152 / 1650.0;
  // These two are counted from the instructions, and have not been measured.
  static constexpr double kMovesToSplitLine = 6;
  static constexpr double kCallsToConfigureTiles = 6;

  // The share of inputs that a ReLU is taken to leave, before any has been counted.
  static constexpr double kDensityAfterRelu = 0.5;

  explicit CostModel(const platform::Caches& caches) : caches_(caches) {}

  // One core's time for work whose inputs and outputs are in its L2 cache.
  double cycles(const Work& work) const;

  // The further time to read or write tensors of this many bytes in all, which the steps before and
  // after can share through the L2 cache only if they are small.
  double traffic_cycles(double bytes) const;

  // What it is worth not to hold a tensor whole. Past some size, memory matters more than a little
  // time.
  static double holding_cycles(double bytes);
  // The time to move bytes between the L2 cache and the shared one.
  static double spill_cycles(double bytes);

  // The bytes that a loop may touch and still find in the L2 cache on its next round.
  int64_t cache_budget() const { return caches_.level2 * 5 / 8; }

 private:
  platform::Caches caches_;
};

}  // namespace swath::lower
