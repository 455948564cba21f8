// Dim and Window: the arithmetic that every shape comes from.
#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "ir/dim.h"
#include "ir/window.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace swath::ir {
namespace {

using enum Error::Kind;
using testing::fails_with;

// NOLINTBEGIN(bugprone-throwing-static-initialization): that would only fail the tests.
const Dim kH = Dim::symbol(0, "h");
const Dim kW = Dim::symbol(1, "w");
// NOLINTEND(bugprone-throwing-static-initialization)

TEST(Dim, EqualPolynomialsCompareEqual) {
  EXPECT_TRUE((kH + 1) * (kW - 2) == kW * kH + kW - kH * 2 - 2);
  EXPECT_TRUE(kH + kW - kH == kW);
  EXPECT_TRUE((kH - kH).is_number());
  EXPECT_FALSE(kH == kW);
  EXPECT_FALSE(kH + 1 == kH);
}

TEST(Dim, DivisionsCancelAndMerge) {
  EXPECT_TRUE(floor_div(kH * 6 + 4, 2) == kH * 3 + 2);
  EXPECT_TRUE(floor_div(kH * kW * 8, kW * 4) == kH * 2);
  EXPECT_TRUE(floor_div(floor_div(kH, 2), 4) == floor_div(kH, 8));
  EXPECT_TRUE(ceil_div(ceil_div(kH, 2), 2) == ceil_div(kH, 4));
  EXPECT_FALSE(floor_div(kH, 2) * 2 == kH);
}

TEST(Dim, BoundsDecideChoices) {
  EXPECT_TRUE(min(kH, INT64_MAX) == kH);
  EXPECT_TRUE(max(kH, 0) == kH);
  EXPECT_TRUE(min(kH + 1, kH) == kH);
  EXPECT_TRUE(broadcast(kH, 1) == kH);
  EXPECT_TRUE(broadcast(kH, kW) == broadcast(kW, kH));
}

TEST(Dim, OnlyABareSymbolHasAnIndex) {
  EXPECT_EQ(kW.symbol_index(), 1);
  EXPECT_FALSE((kW + 1).symbol_index());
  EXPECT_FALSE((kW * 2).symbol_index());
}

TEST(Dim, PrintsAsAFormula) {
  EXPECT_EQ((floor_div(kH, 2) * 3 - 1).to_string(), "3*floor(h/2) - 1");
}

TEST(Dim, RefusesOverflowAndDivisionByZero) {
  EXPECT_TRUE(fails_with(kLimit, "", [] { return Dim(INT64_MAX) + 1; }));
  EXPECT_TRUE(fails_with(kLimit, "", [] { return kH * INT64_MAX * 2; }));
  EXPECT_TRUE(fails_with(kMalformed, "zero", [] { return floor_div(kH, 0); }));
}

// An expression, and the value that plain arithmetic gives it.
std::pair<Dim, int64_t> random_expression(testing::Random& random, const Shape& symbols,
                                          int depth) {
  if (depth == 0) {
    const int64_t number = random.between(-6, 9);
    if (random.chance(0.4)) return {number, number};
    return random.chance(0.5) ? std::pair(kH, symbols[0]) : std::pair(kW, symbols[1]);
  }
  const auto [a, x] = random_expression(random, symbols, depth - 1);
  const auto [b, y] = random_expression(random, symbols, random.chance(0.5) ? 0 : depth - 1);
  const int64_t choice = random.between(0, y == 0 ? 4 : 7);
  if (choice == 0) return {a + b, x + y};
  if (choice == 1) return {a - b, x - y};
  if (choice == 2) return {a * b, x * y};
  if (choice == 3) return {min(a, b), std::min(x, y)};
  if (choice == 4) return {max(a, b), std::max(x, y)};
  if (choice == 5) return {truncating_div(a, b), x / y};
  const bool is_exact = x % y == 0;
  const bool is_negative = (x < 0) != (y < 0);
  if (choice == 6) return {floor_div(a, b), x / y - (!is_exact && is_negative ? 1 : 0)};
  return {ceil_div(a, b), x / y + (!is_exact && !is_negative ? 1 : 0)};
}

TEST(Dim, SimplifyingKeepsTheValue) {
  for (int seed = 0; seed < 3000; ++seed) {
    testing::Random random(seed);
    const Shape symbols{random.between(0, 12), random.between(0, 12)};
    const auto [expression, value] = random_expression(random, symbols, 3);
    ASSERT_EQ(expression.evaluate(symbols), value) << seed << ": " << expression.to_string();
  }
}

int64_t outputs(const WindowAxis& axis, int64_t input) { return axis.output_size(input).number(); }

TEST(Window, CountsTheWindowsThatFit) {
  EXPECT_EQ(outputs({.taps = 7, .stride = 2, .pad_begin = 3, .pad_end = 3}, 224), 112);
  EXPECT_EQ(outputs({.taps = 3, .dilation = 4}, 10), 2);
  EXPECT_EQ(outputs({.taps = 3, .stride = 2}, 6), 2);
  EXPECT_TRUE((WindowAxis{.taps = 3, .pad_begin = 1, .pad_end = 1}.output_size(kH)) == kH);
}

TEST(Window, KeepsAnOverhangOnlyIfItStartsInsideTheInput) {
  EXPECT_EQ(outputs({.taps = 3, .stride = 2, .keeps_overhang = true}, 6), 3);
  EXPECT_EQ(outputs({.taps = 1, .stride = 2, .keeps_overhang = true}, 2), 1);
  EXPECT_EQ(outputs({2, 2, 1, 1, 1, Padding::kExplicit, true}, 5), 3);
}

TEST(Window, SamePaddingDependsOnTheInputAndPlacesTheOddElement) {
  const WindowAxis upper{.taps = 3, .stride = 2, .padding = Padding::kSameUpper};
  const WindowAxis lower{.taps = 3, .stride = 2, .padding = Padding::kSameLower};
  EXPECT_EQ(outputs(upper, 7), 4);
  EXPECT_EQ(upper.resolved(7), (WindowAxis{3, 2, 1, 1, 1}));
  EXPECT_EQ(upper.resolved(8), (WindowAxis{3, 2, 1, 0, 1}));
  EXPECT_EQ(lower.resolved(8), (WindowAxis{3, 2, 1, 1, 0}));
}

TEST(Window, SamePaddingIsNeverNegative) {
  const WindowAxis sparse{.taps = 1, .stride = 4, .padding = Padding::kSameUpper};
  EXPECT_EQ(sparse.resolved(8), (WindowAxis{1, 4, 1, 0, 0}));
}

TEST(Window, TransposedPaddingCropsOrExtends) {
  EXPECT_EQ((WindowAxis{4, 2, 1, 1, 1}.transposed_output_size(5).number()), 10);
  EXPECT_EQ((WindowAxis{3, 2, 1, 0, -1}.transposed_output_size(3).number()), 8);
}

TEST(Window, FindsFootprintsAndTheTapsInsideAnInput) {
  const WindowAxis axis{.taps = 3, .stride = 2, .dilation = 2, .pad_begin = 3};
  const auto ends = [](Range range) { return Shape{range.begin, range.end}; };
  EXPECT_EQ(ends(axis.footprint({1, 3})), (Shape{-1, 6}));
  EXPECT_EQ(ends(axis.taps_inside(0, {0, 5})), (Shape{2, 3}));
  EXPECT_EQ(ends(axis.taps_inside(2, {0, 5})), (Shape{0, 2}));
}

}  // namespace
}  // namespace swath::ir
