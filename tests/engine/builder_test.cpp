#include "swath/builder.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace swath::testing {
namespace {

using ::testing::ElementsAre;
using enum Error::Kind;

TEST(Builder, MakesANetworkThatTakesAnyLength) {
  Builder net;
  const Value x = net.input("x", DType::kFloat32, {1, 1, "time"});
  const Value slopes = net.conv(x, Tensor::from<float>({1, 1, 2}, {-1, 1}));
  const Value rises = net.apply("Relu", {slopes}) * 2 + 1;
  net.output("y", net.apply("MaxPool", {rises}, {{"kernel_shape", Shape{2}}}));
  EXPECT_THAT(slopes.shape(), ElementsAre(1, 1, "time - 1"));

  const auto outputs = net.compile().run(Tensor::from<float>({1, 1, 5}, {0, 3, 1, 0, 1}));
  EXPECT_THAT(outputs[0].values<float>(), ElementsAre(7, 1, 3));
}

TEST(Builder, TakesSeveralOutputsAndInputsThatAreLeftOut) {
  Builder net;
  const auto halves =
      net.apply_several("Split", 2, {net.input("x", DType::kFloat32, {4})}, {{"num_outputs", 2}});
  Tensor most = Tensor::from<float>({}, {5});
  net.output("y", net.apply("Clip", {halves[0] * halves[1], std::nullopt, net.constant(most)}));
  most.values<float>()[0] = 0;
  const auto outputs = net.compile().run(Tensor::from<float>({4}, {1, 2, 3, 4}));
  EXPECT_THAT(outputs[0].values<float>(), ElementsAre(3, 5));
}

TEST(Builder, RefusesAMistakeAtItsCallAndStaysUsable) {
  Builder net;
  const Value x = net.input("x", DType::kFloat32, {2});
  const Value longer = net.constant(Tensor::from<float>({3}, {1, 2, 3}));
  EXPECT_TRUE(fails_with(kBadArgument, "Add", [&] { x + longer; }));
  EXPECT_TRUE(fails_with(kUnsupported, "Det", [&] { net.apply("Det", {x}); }));
  EXPECT_TRUE(fails_with(kUnsupported, "only a run", [&] { net.apply("NonZero", {x}); }));
  EXPECT_TRUE(fails_with(kBadArgument, "taken", [&] { net.input("x", DType::kBool, {}); }));
  EXPECT_TRUE(fails_with(kBadArgument, "another network", [&] { Builder().output("y", x); }));
  EXPECT_TRUE(fails_with(kBadArgument, "no output", [&] { net.compile(); }));
  net.output("y", x / 2);
  const auto outputs = net.compile().run(Tensor::from<float>({2}, {1, 3}));
  EXPECT_THAT(outputs[0].values<float>(), ElementsAre(0.5, 1.5));
}

}  // namespace
}  // namespace swath::testing
