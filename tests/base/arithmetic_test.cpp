#include "base/arithmetic.h"

#include <cmath>
#include <limits>

#include "base/range.h"
#include "base/throws.h"
#include "support/tensors.h"

namespace swath {
namespace {

constexpr int64_t kMax = std::numeric_limits<int64_t>::max();

TEST(CheckedArithmetic, ReachesTheLargestSize) {
  EXPECT_EQ(checked_add(kMax - 1, 1), kMax);
  EXPECT_EQ(checked_multiply(kMax / 7, 7), kMax);
  EXPECT_EQ(checked_product(Shape{2, 3, 4}), 24);
  EXPECT_EQ(checked_product({}), 1);
}

TEST(CheckedArithmetic, RefusesToOverflow) {
  const auto overflows = testing::throws(Error::Kind::kLimit, "too large");
  EXPECT_THAT([] { checked_add(kMax, 1); }, overflows);
  EXPECT_THAT([] { checked_add(-kMax, -2); }, overflows);
  EXPECT_THAT([] { checked_multiply(kMax / 2 + 1, 2); }, overflows);
  EXPECT_THAT([] { checked_product(Shape{1 << 22, 1 << 22, 1 << 22}); }, overflows);
}

TEST(Division, RoundsTheSameWayForEitherSign) {
  for (int value = -9; value <= 9; ++value) {
    EXPECT_EQ(floor_div(value, 4), std::floor(value / 4.0));
    EXPECT_EQ(ceil_div(value, 4), std::ceil(value / 4.0));
    EXPECT_EQ(round_up(value, 4), 4 * std::ceil(value / 4.0));
  }
  EXPECT_EQ(ceil_div(kMax, 2), kMax / 2 + 1);
}

TEST(Range, IntersectsWithoutANegativeSize) {
  EXPECT_EQ((Range{1, 5}.intersect({3, 9})), (Range{3, 5}));
  EXPECT_EQ((Range{1, 5}.intersect({7, 9}).size()), 0);
}

TEST(Range, LeavesAnEmptyRangeOutOfAHull) {
  EXPECT_EQ((Range{1, 2}.hull({7, 9})), (Range{1, 9}));
  EXPECT_EQ((Range{1, 2}.hull({7, 7})), (Range{1, 2}));
  EXPECT_EQ((Range{}.hull({7, 9})), (Range{7, 9}));
}

TEST(Range, SplitsIntoAdjacentPartsOfNearlyEqualGrains) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    testing::Random random(seed);
    const Range whole{random.between(-9, 9), random.between(9, 60)};
    const int64_t count = random.between(1, 9);
    const int64_t grain = random.between(1, 8);
    int64_t next = whole.begin;
    for (int64_t index = 0; index < count; ++index) {
      const Range part = whole.part(index, count, grain);
      EXPECT_EQ(part.begin, next);
      EXPECT_EQ((part.begin - whole.begin) % grain, 0);
      EXPECT_LE(part.size(), round_up(ceil_div(whole.size(), count), grain));
      next = part.end;
    }
    EXPECT_EQ(next, whole.end);
  }
}

}  // namespace
}  // namespace swath
