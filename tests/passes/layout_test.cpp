// Which transposes, reshapes and slices remain.
#include "passes/rewrite_test.h"

namespace swath::passes {
namespace {

using Layout = RewriteTest;

TEST_F(Layout, TransposesRemainOnlyAtTheEdges) {
  const Value x = float_input("x", {symbol("batch", 2), 3, symbol("height", 5), 6});
  const Value y = conv(pad(x, 1, 1), 4, 3);
  const Value pooled = pool(y, {ir::Pool::Kind::kMax, testing::same_window(2, 3)});
  const Value joined = add(ir::Softmax{1}, {add(ir::Concat{1}, {y, pooled})});
  EXPECT_EQ(remains({conv(slice(joined, 3, {1, 4}), 2)}),
            "transpose conv max_pool concat softmax slice conv transpose");
}

TEST_F(Layout, AClassifierHeadNeedsNoTranspose) {
  const Value features = reshape(global_average(conv(image(), 8)), {2, 8});
  EXPECT_EQ(remains({linear(features, 5)}), "conv reduce_mean reshape conv");
}

TEST_F(Layout, MovingAnAxisOfSizeOneIsAReshape) {
  EXPECT_EQ(remains({conv(float_input("x", {2, 1, 5, 6}), 1, 3)}), "reshape conv reshape");
}

TEST_F(Layout, AChannelShuffleIsOneTransposition) {
  const Value shuffled = shuffle_channels(conv(image(), 6), 2);
  EXPECT_EQ(remains_of_image(conv(shuffled, 6, 3, 6)), "conv reshape transpose reshape conv");
}

TEST_F(Layout, AChannelShuffleFoldsIntoTheConvolutionsThatReadIt) {
  Value x = shuffle_channels(add(ir::Concat{1}, {conv(image(), 6), conv(image(), 6)}), 2);
  for (int block = 0; block < 2; ++block) {
    x = shuffle_channels(add(ir::Concat{1}, {slice(x, 1, {0, 6}), conv(slice(x, 1, {6, 6}), 6)}),
                         2);
  }
  EXPECT_EQ(remains_of_image(conv(conv(x, 12, 3, 12), 9, 1, 3)).find("transpose"),
            std::string::npos);
}

TEST_F(Layout, AGatedActivationJoinsTheTwoHalvesOfItsConvolution) {
  const Value y = conv(image(), 6, 3);
  const Value signal = apply(kTanh, slice(y, 1, {0, 3}));
  EXPECT_EQ(remains_of_image(apply(kMultiply, signal, apply(kSigmoid, slice(y, 1, {3, 3})))),
            "conv+tanh conv+sigmoid+multiply");
}

TEST_F(Layout, AnActivationPassesTheJoinsAndSplitsOfADetectionHead) {
  const Value x = image();
  const auto level = [&] {
    return reshape(add(ir::Concat{1}, {conv(x, 4), conv(x, 3)}), {2, 7, 42});
  };
  const Value all = add(ir::Concat{2}, {level(), level()});
  EXPECT_EQ(remains({apply(kSigmoid, slice(all, 1, {4, 3}))}),
            "conv+sigmoid reshape conv+sigmoid reshape concat transpose");
}

TEST_F(Layout, APixelShuffleIsOneTransposition) {
  const Value enlarged = depth_to_space(conv(image(), 12));
  EXPECT_EQ(remains_of_image(conv(enlarged, 2)), "conv reshape transpose reshape conv");
  EXPECT_EQ(remains({enlarged}), "conv reshape transpose reshape");
}

TEST_F(Layout, DepthToSpaceWithChannelsInnermostIsOneTransposition) {
  const Value blocks = reshape(conv(image(), 12), {2, 2, 2, 3, 6, 7});
  const Value enlarged = reshape(transpose(blocks, {0, 3, 4, 1, 5, 2}), {2, 3, 12, 14});
  EXPECT_EQ(remains_of_image(conv(enlarged, 2)), "conv reshape transpose reshape conv");
}

TEST_F(Layout, GroupNormNeedsNoTranspose) {
  const Value y = conv(group_norm(conv(image(), 6), 2, 0.1), 4, 3);
  EXPECT_EQ(remains_of_image(y).find("transpose"), std::string::npos);
}

TEST_F(Layout, SlicesOfSlicesMerge) {
  const Value x = float_input("x", {3, 20});
  EXPECT_EQ(remains({slice(slice(x, 1, {18, 9, -2}), 1, {1, 3, 3})}), "slice");
}

TEST_F(Layout, AdjacentSlicesThatAreConcatenatedJoin) {
  const Value y = conv(image(), 6);
  const Value first = slice(y, 1, {0, 2});
  const Value second = slice(y, 1, {2, 2});
  const Value third = slice(y, 1, {4, 2});
  EXPECT_EQ(remains_of_image(relu(add(ir::Concat{1}, {first, second, third}))), "conv+clamp");
  EXPECT_EQ(remains_of_image(add(ir::Concat{1}, {second, third})), "conv slice");
  EXPECT_EQ(remains_of_image(add(ir::Concat{1}, {first, second, third, conv(third, 2)})),
            "conv slice conv concat");
}

TEST_F(Layout, OtherSlicesDoNotJoin) {
  const Value x = float_input("x", {4, 8});
  const Value first = slice(x, 1, {0, 2});
  const auto after_first = [&](Value part, int axis) {
    return remains({add(ir::Concat{axis}, {first, part})});
  };
  EXPECT_EQ(after_first(slice(x, 1, {3, 2}), 1), "slice slice concat");
  EXPECT_EQ(after_first(slice(x, 1, {2, 2, 2}), 1), "slice slice concat");
  EXPECT_EQ(after_first(slice(x, 1, {2, 2}), 0), "slice slice concat");
  EXPECT_EQ(after_first(slice(slice(x, 1, {2, 2}), 0, {3, 4, -1}), 1), "slice slice concat");
  EXPECT_EQ(after_first(slice(float_input("other", {4, 8}), 1, {2, 2}), 1), "slice slice concat");
}

TEST_F(Layout, AnActivationPassesAReshapeToReachItsConvolution) {
  const Value rows = reshape(to_channels_last(conv(image(), 6)), {2, 42, 6});
  EXPECT_EQ(remains({apply(kSigmoid, apply(kAdd, rows, random_constant({6})))}),
            "conv+sigmoid reshape");
}

}  // namespace
}  // namespace swath::passes
