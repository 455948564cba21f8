// The oracle against values worked out from the definitions of ONNX's operators.
#include "reference/interpreter.h"

#include <gtest/gtest.h>

#include <limits>
#include <numeric>

#include "ir/builder.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace swath::reference {
namespace {

using namespace ir;  // NOLINT(google-build-using-namespace)
using enum Function;
using testing::fails_with;
using testing::is_close;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

Tensor floats(Shape shape, const std::vector<float>& values) {
  return Tensor::from(std::move(shape), values);
}

Tensor list(const std::vector<float>& values) { return floats({std::ssize(values)}, values); }

// One image with one spatial axis and one channel, or one filter for it.
Tensor signal(const std::vector<float>& values) {
  return floats({1, std::ssize(values), 1}, values);
}
Tensor filter(const std::vector<float>& values) {
  return floats({1, 1, std::ssize(values)}, values);
}

// 0, 1, 2, ...
Tensor counting(Shape shape) {
  Tensor tensor(DType::kFloat32, std::move(shape));
  std::iota(tensor.values<float>().begin(), tensor.values<float>().end(), 0.0F);
  return tensor;
}

::testing::AssertionResult gives(const Op& op, const std::vector<Tensor>& inputs,
                                 const Tensor& expected) {
  return is_close(evaluate(op, inputs), expected);
}

template <typename T>
std::vector<T> elements(const Op& op, const std::vector<Tensor>& inputs) {
  const Tensor result = evaluate(op, inputs);
  return {result.values<T>().begin(), result.values<T>().end()};
}

TEST(Conv, SumsWindowsWithStridesAndUnevenPadding) {
  const Tensor ones = floats({1, 1, 3, 3}, std::vector<float>(9, 1));
  EXPECT_TRUE(gives(Conv{{{3, 2, 1, 1, 1}, {3, 2}}}, {counting({1, 7, 5, 1}), ones, list({0})},
                    floats({1, 4, 2, 1}, {21, 33, 99, 117, 189, 207, 171, 183})));
}

TEST(Conv, DilatesAndDoesNotFlipItsTaps) {
  EXPECT_TRUE(gives(Conv{{{.taps = 2, .dilation = 2}}},
                    {signal({1, 2, 3, 4}), filter({10, 1}), list({0.5})}, signal({13.5, 24.5})));
}

TEST(Conv, SamePaddingPlacesTheOddElement) {
  const std::vector<Tensor> inputs{signal({1, 2, 3}), filter({10, 1}), list({0})};
  EXPECT_TRUE(
      gives(Conv{{{.taps = 2, .padding = Padding::kSameUpper}}}, inputs, signal({12, 23, 30})));
  EXPECT_TRUE(
      gives(Conv{{{.taps = 2, .padding = Padding::kSameLower}}}, inputs, signal({1, 12, 23})));
}

TEST(Conv, EachFilterReadsItsOwnGroup) {
  EXPECT_TRUE(gives(Conv{.groups = 2},
                    {floats({1, 2}, {1, 10}), floats({4, 1}, {1, 2, 3, 4}), list({0, 0, 0, 0})},
                    floats({1, 4}, {1, 2, 30, 40})));
}

TEST(Conv, TransposedScattersThenCropsOrExtends) {
  const std::vector<Tensor> inputs{signal({1, 10}), filter({1, 2, 3}), list({100})};
  EXPECT_TRUE(gives(Conv{{{3, 2}}, 1, true}, inputs, signal({101, 102, 113, 120, 130})));
  EXPECT_TRUE(gives(Conv{{{3, 2, 1, 1, -1}}, 1, true}, inputs, signal({102, 113, 120, 130, 100})));
}

TEST(Conv, GatesItsDataAndRunsItsEpilogueInOrder) {
  const Conv op{
      .window = Window(1), .gated = true, .epilogue = {{kSubtract}, {kClamp, 0, 6}, {kDivide}}};
  EXPECT_TRUE(gives(
      op, {signal({1, 2, 3}), filter({2}), list({1}), signal({3}), signal({9, 9, 9}), signal({2})},
      signal({0, 2, 3})));
}

TEST(Pool, PaddingNeverWinsAMaximumAndNaNAlwaysDoes) {
  EXPECT_TRUE(gives(Pool{Pool::Kind::kMax, {{2, 1, 1, 1, 1}}}, {signal({-3, -2, kNaN, -5})},
                    signal({-3, -2, kNaN, kNaN, -5})));
}

TEST(Pool, AnAverageMayCountPaddingButNeverAnOverhang) {
  const Window window{{.taps = 3, .stride = 2, .pad_begin = 1, .keeps_overhang = true}};
  const Tensor x = signal({3, 6, 9, 12, 18});
  EXPECT_TRUE(gives(Pool{Pool::Kind::kAverage, window}, {x}, signal({4.5, 9, 15})));
  EXPECT_TRUE(gives(Pool{Pool::Kind::kAverageWithPadding, window}, {x}, signal({3, 9, 15})));
}

TEST(Pointwise, ActivationsFollowTheirFormulas) {
  const Tensor x = list({-1, 0, 2});
  EXPECT_TRUE(gives(Pointwise{kSigmoid}, {x}, list({0.26894142, 0.5, 0.88079708})));
  EXPECT_TRUE(gives(Pointwise{kSilu}, {x}, list({-0.26894142, 0, 1.76159416})));
  EXPECT_TRUE(gives(Pointwise{kGelu}, {x}, list({-0.15865525, 0, 1.95449974})));
  EXPECT_TRUE(gives(Pointwise{kElu, 2}, {x}, list({-1.26424112, 0, 2})));
  EXPECT_TRUE(gives(Pointwise{kLeakyRelu, 0.1}, {x}, list({-0.1, 0, 2})));
  EXPECT_TRUE(gives(Pointwise{kHardSwish, 0.3, 0.5}, {x}, list({-0.2, 0, 2})));
}

TEST(Pointwise, HandlesTiesExtremesAndNaN) {
  EXPECT_TRUE(gives(Pointwise{kRound}, {list({0.5, 1.5, 2.5, -2.5})}, list({0, 2, 2, -2})));
  EXPECT_TRUE(gives(Pointwise{kSoftplus}, {list({-1000, 1000})}, list({0, 1000})));
  EXPECT_TRUE(gives(Pointwise{kClamp, 0, 6}, {list({kNaN, kInfinity, -1})}, list({kNaN, 6, 0})));
  EXPECT_TRUE(
      gives(Pointwise{kMaximum}, {list({kNaN, 1, 2}), list({1, kNaN, 3})}, list({kNaN, kNaN, 3})));
}

TEST(Pointwise, BroadcastsEveryOperand) {
  EXPECT_TRUE(gives(Pointwise{kSubtract}, {floats({2, 1}, {10, 20}), floats({1, 2}, {1, 2})},
                    floats({2, 2}, {9, 8, 19, 18})));
  EXPECT_TRUE(gives(Pointwise{kSelect},
                    {Tensor::from<bool>({2}, {true, false}), list({1}), list({5, 6})},
                    list({1, 6})));
}

TEST(Pointwise, IntegersStayExactAndDivideTowardsZero) {
  const auto integers = [](const Shape& values) {
    return Tensor::from({std::ssize(values)}, values);
  };
  EXPECT_EQ(elements<int64_t>(Pointwise{kDivide}, {integers({7, -7}), integers({2})}),
            (Shape{3, -3}));
  EXPECT_EQ(elements<int64_t>(Pointwise{kAdd}, {integers({INT64_MAX - 2}), integers({1})}),
            Shape{INT64_MAX - 1});
  EXPECT_TRUE(fails_with(Error::Kind::kBadArgument, "divided by zero", [&] {
    elements<int64_t>(Pointwise{kDivide}, {integers({1}), integers({0})});
  }));
}

TEST(Cast, TruncatesAndSaturatesFloats) {
  EXPECT_EQ(elements<std::int8_t>(Cast{DType::kInt8}, {list({-1.9, 1.9, 300, kNaN})}),
            (std::vector<std::int8_t>{-1, 1, 127, 0}));
}

TEST(Reduce, CombinesAxesThatNeedNotBeNeighbours) {
  using enum Reduce::Kind;
  const Tensor x = counting({2, 2, 2});
  EXPECT_TRUE(gives(Reduce{kSum, {0, 2}}, {x}, signal({10, 18})));
  EXPECT_TRUE(gives(Reduce{kMean, {0, 2}}, {x}, signal({2.5, 4.5})));
  EXPECT_TRUE(gives(Reduce{kProduct, {0, 2}}, {x}, signal({0, 252})));
  EXPECT_TRUE(gives(Reduce{kMin, {0, 2}}, {x}, signal({0, 2})));
}

TEST(Reduce, AnEmptyAxisGivesTheIdentity) {
  EXPECT_TRUE(gives(Reduce{Reduce::Kind::kProduct, {0}}, {list({})}, list({1})));
  EXPECT_TRUE(gives(Reduce{Reduce::Kind::kMax, {0}}, {list({})}, list({-kInfinity})));
}

TEST(Softmax, DoesNotOverflow) {
  const Tensor x = list({9999, 10000, 10001});
  EXPECT_TRUE(gives(Softmax{0}, {x}, list({0.09003057, 0.24472847, 0.66524096})));
  EXPECT_TRUE(gives(Softmax{0, true}, {x}, list({-2.40760596, -1.40760596, -0.40760596})));
}

TEST(Normalize, KeepsItsPrecisionUnderALargeMean) {
  EXPECT_TRUE(gives(Normalize{{0}, 3}, {list({9999999, 10000001})}, list({-0.5, 0.5})));
}

TEST(MatMul, BroadcastsBatches) {
  EXPECT_TRUE(gives(MatMul{}, {counting({2, 1, 2}), floats({1, 2, 2}, {1, 2, 3, 4})},
                    floats({2, 1, 2}, {3, 4, 11, 16})));
}

TEST(Moving, RearrangesElements) {
  const Tensor x = counting({2, 3});
  EXPECT_TRUE(gives(Transpose{{1, 0}}, {x}, floats({3, 2}, {0, 3, 1, 4, 2, 5})));
  EXPECT_TRUE(gives(Slice{{{1, 1}, {2, 2, -2}}}, {x}, floats({1, 2}, {5, 3})));
  EXPECT_TRUE(gives(Broadcast{{2, 2}}, {counting({2, 1})}, floats({2, 2}, {0, 0, 1, 1})));
  EXPECT_TRUE(gives(Concat{1}, {counting({2, 1}), x}, floats({2, 4}, {0, 0, 1, 2, 1, 3, 4, 5})));
  EXPECT_TRUE(
      gives(Gather{1}, {x, Tensor::from<int64_t>({2}, {-1, 0})}, floats({2, 2}, {2, 0, 5, 3})));
}

TEST(Moving, PadsInEveryMode) {
  using enum Pad::Mode;
  const Tensor x = list({1, 2, 3});
  EXPECT_TRUE(gives(Pad{{{2, 1}}, kConstant, 9}, {x}, list({9, 9, 1, 2, 3, 9})));
  EXPECT_TRUE(gives(Pad{{{2, 1}}, kEdge}, {x}, list({1, 1, 1, 2, 3, 3})));
  EXPECT_TRUE(gives(Pad{{{2, 1}}, kReflect}, {x}, list({3, 2, 1, 2, 3, 2})));
  EXPECT_TRUE(gives(Pad{{{2, 1}}, kWrap}, {x}, list({2, 3, 1, 2, 3, 1})));
}

TEST(Resize, MapsAndRoundsCoordinates) {
  using enum Resize::Mapping;
  using enum Resize::Mode;
  using enum Resize::Rounding;
  const Tensor x = list({0, 12});
  EXPECT_TRUE(gives(Resize{{{4}}, kLinear, kHalfPixel}, {x}, list({0, 3, 9, 12})));
  EXPECT_TRUE(gives(Resize{{{4}}, kLinear, kAlignCorners}, {x}, list({0, 4, 8, 12})));
  EXPECT_TRUE(gives(Resize{{{4}}, kLinear, kAsymmetric}, {x}, list({0, 6, 12, 12})));
  EXPECT_TRUE(gives(Resize{{{4}}, kNearest, kAsymmetric, kHalfDown}, {x}, list({0, 0, 12, 12})));
  EXPECT_TRUE(gives(Resize{{{4}}, kNearest, kAsymmetric, kHalfUp}, {x}, list({0, 12, 12, 12})));
  EXPECT_TRUE(gives(Resize{{{2, 0.6F}}, kLinear}, {list({1, 2, 3, 4})}, list({4.0F / 3, 3})));
}

TEST(Run, BindsSymbolsAndNamesTheNodeThatFails) {
  Builder builder;
  const Dim n = builder.new_symbol("n");
  const Value x = builder.input("x", {DType::kFloat32, {n}});
  builder.set_origin({"pick", "Gather"});
  builder.output("y",
                 builder.add(Gather{0}, {x, builder.dim_tensor(DType::kInt64, {2}, {n - 1, 1})}));
  EXPECT_TRUE(is_close(run(builder.graph(), std::vector{list({4, 5, 6})})[0], list({6, 5})));
  EXPECT_TRUE(fails_with(Error::Kind::kBadArgument, "node \"pick\" (Gather): the index 1",
                         [&] { run(builder.graph(), std::vector{list({4})}); }));
}

}  // namespace
}  // namespace swath::reference
