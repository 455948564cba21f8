#include "lower/cost_model.h"

#include <algorithm>

namespace swath::lower {
namespace {

// Starting and finishing tiles keeps the dot kernel this close to the limit.
constexpr double kDotEfficiency = 0.94;

constexpr double kCyclesPerMove = 1;
constexpr double kCyclesPerCall = 60;

// What one core can stream, from main memory and from the shared cache.
constexpr double kMemoryBytesPerCycle = 9;
constexpr double kSharedCacheBytesPerCycle = 20;

// What one core can count on. Hypervisors misreport it, and other cores and guests take their
// share.
constexpr double kSharedCacheBytes = 8 << 20;

// Prefetching hides all but this much of the shorter of arithmetic and fetching behind the longer.
constexpr double kExposedShare = 0.25;

}  // namespace

double CostModel::cycles(const Work& work) const {
  const double arithmetic = work.multiply_adds / (kMultiplyAddsPerCycle * kDotEfficiency);
  double fetching = work.weight_bytes / kMemoryBytesPerCycle;
  if (work.weight_bytes > static_cast<double>(cache_budget())) {
    fetching += (work.weight_passes - 1) * work.weight_bytes / kSharedCacheBytesPerCycle;
  }
  return std::max(arithmetic, fetching) + kExposedShare * std::min(arithmetic, fetching) +
         work.moves * kCyclesPerMove + work.calls * kCyclesPerCall;
}

double CostModel::traffic_cycles(double bytes) const {
  return spill_cycles(std::max(0.0, bytes - static_cast<double>(cache_budget()))) +
         std::max(0.0, bytes - kSharedCacheBytes) / kMemoryBytesPerCycle;
}

double CostModel::spill_cycles(double bytes) { return bytes / kSharedCacheBytesPerCycle; }

double CostModel::holding_cycles(double bytes) {
  constexpr double kHarmlessBytes = 32 << 20;
  return std::max(0.0, bytes - kHarmlessBytes);
}

}  // namespace swath::lower
