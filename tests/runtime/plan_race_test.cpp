#include "runtime/plan_race.h"

#include <gtest/gtest.h>

namespace swath::runtime {
namespace {

using std::chrono::microseconds;

constexpr int kRuns = 100'000;

// The share of runs that go alone, where each way takes so long.
double share_alone(PlanRace& race, microseconds together, microseconds alone) {
  int count = 0;
  for (int run = 0; run < kRuns; ++run) {
    if (race.runs_alone()) ++count;
    race.enter(race.runs_alone() ? alone : together);
  }
  return static_cast<double>(count) / kRuns;
}

TEST(PlanRace, FollowsTheQuickerWayAsThatChanges) {
  PlanRace race;
  EXPECT_FALSE(race.runs_alone());
  EXPECT_LT(share_alone(race, microseconds(300), microseconds(500)), 0.02);
  EXPECT_GT(share_alone(race, microseconds(700), microseconds(500)), 0.95);
  EXPECT_LT(share_alone(race, microseconds(300), microseconds(500)), 0.02);
}

TEST(PlanRace, NeverTriesLongRunsAlone) {
  PlanRace race;
  EXPECT_EQ(share_alone(race, microseconds(5'000), microseconds(9'000)), 0);
}

TEST(PlanRace, LeavesALoneLeaderThatHasBecomeLong) {
  PlanRace race;
  EXPECT_GT(share_alone(race, microseconds(950), microseconds(900)), 0.8);
  EXPECT_LT(share_alone(race, microseconds(1'100), microseconds(2'000)), 0.02);
}

}  // namespace
}  // namespace swath::runtime
