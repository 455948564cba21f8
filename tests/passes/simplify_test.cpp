// Constant folding, dead code, and the idioms that become one operation.
#include <memory>
#include <numbers>

#include "passes/optimize.h"
#include "passes/rewrite_test.h"
#include "reference/interpreter.h"

namespace swath::passes {
namespace {

using Constants = RewriteTest;
using Idioms = RewriteTest;

TEST_F(Constants, FoldWhetherSmallOrLargeAndDeadNodesGo) {
  for (const int64_t size : {4, 5000}) {
    const Value x = float_input(fmt::format("x{}", size), {size});
    apply(kTanh, x);
    EXPECT_EQ(remains({apply(kAdd, x, apply(kExp, with(kMultiply, random_constant({size}), 2)))}),
              "add");
  }
}

TEST_F(Constants, AreNotWrittenOutByALargeBroadcast) {
  EXPECT_EQ(remains({broadcast(random_constant({100}), {100, 100})}), "broadcast");
}

TEST_F(Constants, AreNotMultipliedByTheInterpreterPastTheLimit) {
  const ir::Value square = random_constant({700, 700});
  const ir::Graph& built = graph();
  const ir::Value product = matmul(square, square);
  EXPECT_FALSE(reference::is_quick(built, built[product]));
  const ir::Value vector = matmul(square, random_constant({700, 1}));
  EXPECT_TRUE(reference::is_quick(built, built[vector]));
}

TEST_F(Constants, LargeWeightsAreReadOnlyWhenAskedFor) {
  Tensor elements = random.tensor({32, 32, 3, 3});
  const auto reads = std::make_shared<int>(0);
  const Value weights = constant(ir::Constant(DType::kFloat32, elements.shape(), [=] {
    ++*reads;
    return elements;
  }));
  const Value x = image(32);
  output("y", batch_norm(conv(x, {testing::same_window(2, 3)}, weights, random_constant({32}))));

  const ir::Graph optimized = optimize(graph());
  EXPECT_EQ(*reads, 0);
  for (Value value = 0; value < optimized.size(); ++value) {
    if (const ir::Constant* known = optimized[value].constant()) known->tensor();
  }
  EXPECT_EQ(*reads, 1);
}

TEST_F(Idioms, NeutralOperandsGoUnlessTheyBroadcast) {
  const Value x = float_input("x", {1, 8});
  EXPECT_EQ(remains({apply(kTanh, with(kAdd, with(kMultiply, x, 1), 0))}), "tanh");
  EXPECT_EQ(remains({apply(kAdd, x, full(DType::kFloat32, {3, 8}, 0))}), "add");
}

TEST_F(Idioms, ClampsMergeEvenIfTheirRangesDoNotMeet) {
  const Value x = float_input("x", {16});
  EXPECT_EQ(remains({clamp(relu(x), -1, 0.5)}), "clamp");
  EXPECT_EQ(remains({clamp(clamp(x, -0.5, 0), 0.25, 0.5)}), "clamp");
  EXPECT_EQ(remains({clamp(clamp(x, 0.25, 0.5), -0.5, -0.25)}), "clamp");
}

TEST_F(Idioms, PreluWithOneSlopeIsLeakyRelu) {
  const Value x = float_input("x", {16});
  EXPECT_EQ(remains({with(kPrelu, x, 0.25)}), "leaky_relu");
  EXPECT_EQ(remains({apply(kPrelu, x, random_constant({16}))}), "prelu");
}

TEST_F(Idioms, SiluGatesItsOwnInput) {
  const Value x = float_input("x", {16});
  const Value gate = apply(kSigmoid, x);
  EXPECT_EQ(remains({apply(kMultiply, gate, x)}), "silu");
  EXPECT_EQ(remains({apply(kMultiply, gate, x), gate}), "sigmoid multiply");
  EXPECT_EQ(remains({apply(kMultiply, float_input("other", {16}), gate)}), "sigmoid multiply");
}

TEST_F(Idioms, HardSwishHasSeveralSpellings) {
  const Value x = float_input("x", {16});
  const Value ramp = clamp(with(kAdd, x, 3), 0, 6);
  EXPECT_EQ(remains({apply(kMultiply, x, pointwise({kHardSigmoid, 0.2, 0.5}, {x}))}), "hard_swish");
  EXPECT_EQ(remains({with(kDivide, apply(kMultiply, x, ramp), 6)}), "hard_swish");
  EXPECT_EQ(remains({apply(kMultiply, with(kMultiply, ramp, 1.0 / 6), x)}), "hard_swish");
  EXPECT_EQ(remains({with(kDivide, apply(kMultiply, x, ramp), 5)}), "add clamp multiply divide");
}

TEST_F(Idioms, GeluNeedsItsExactConstants) {
  const Value x = float_input("x", {16});
  const auto gelu = [&](double divisor) {
    const Value gate = with(kAdd, apply(kErf, with(kDivide, x, divisor)), 1);
    return apply(kMultiply, with(kMultiply, x, 0.5), gate);
  };
  EXPECT_EQ(remains({gelu(std::numbers::sqrt2)}), "gelu");
  EXPECT_EQ(remains({gelu(1.4)}), "divide erf add multiply multiply");
}

TEST_F(Idioms, LayerNormTakesBothMeansOverTheSameAxes) {
  const Value x = float_input("x", {4, 8});
  const auto mean = [&](Value of, int axis) {
    return add(ir::Reduce{ir::Reduce::Kind::kMean, {axis}}, {of});
  };
  const auto normalized = [&](int variance_axis) {
    const Value deviation = apply(kSubtract, x, mean(x, 1));
    const Value variance = mean(with(kPower, deviation, 2), variance_axis);
    return apply(kDivide, deviation, apply(kSqrt, with(kAdd, variance, 1e-5)));
  };
  EXPECT_EQ(remains({normalized(1)}), "normalize");
  EXPECT_EQ(remains({normalized(0)}), "reduce_mean subtract multiply reduce_mean add sqrt divide");
}

}  // namespace
}  // namespace swath::passes
