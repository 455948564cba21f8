// What folds into a convolution or a pool, and what must not.
#include <limits>

#include <gmock/gmock.h>

#include "ir/text.h"
#include "passes/optimize.h"
#include "passes/rewrite_test.h"

namespace swath::passes {
namespace {

using Fusion = RewriteTest;
using enum ir::Pool::Kind;
using testing::same_window;

TEST_F(Fusion, BatchNormGoesIntoTheWeights) {
  const Value x = image();
  EXPECT_EQ(remains_of_image(relu(batch_norm(conv(x, 6, 3, 2)))), "conv+clamp");
  const ir::Conv up{same_window(2, 3, 2), 2, true};
  EXPECT_EQ(remains_of_image(batch_norm(batch_norm(conv(x, 6, up)))), "conv_transpose");
}

TEST_F(Fusion, AScaleThatCannotGoIntoTheWeightsJoinsTheEpilogue) {
  const Value y = conv(image(), 6);
  EXPECT_EQ(remains_of_image(batch_norm(relu(y))), "conv+clamp+multiply+add");
  EXPECT_EQ(remains_of_image(apply(kMultiply, y, random_constant({7}))), "conv+multiply");
  EXPECT_EQ(remains_of_image(with(kMultiply, y, std::numeric_limits<double>::infinity())),
            "conv+multiply");
}

TEST_F(Fusion, SharedWeightsStayAsTheyAreForTheirOtherReader) {
  const Value x = image(32);
  const Value weights = random_weights({32, 32, 3, 3}, 288);
  const Value bias = random_constant({32});
  const ir::Conv op{same_window(2, 3)};
  EXPECT_EQ(remains_of_image(conv(batch_norm(conv(x, op, weights, bias)), op, weights, bias)),
            "conv conv");
}

TEST_F(Fusion, NothingFusesThroughAnOutputOrASecondReader) {
  const Value y = to_channels_last(conv(image(), 6));
  EXPECT_EQ(remains({y, with(kMultiply, y, 2)}), "conv multiply");
  EXPECT_EQ(remains({relu(y), apply(kTanh, y)}), "conv clamp tanh");
  EXPECT_EQ(remains({apply(kAdd, y, y)}), "conv add");
}

TEST_F(Fusion, AShiftFoldsIntoTheNextConvolutionUnlessThatPads) {
  const Value x = batch_norm(image());
  EXPECT_EQ(remains_of_image(conv(x, 6, ir::Conv{ir::Window(2, {.taps = 3}), 2})), "conv");
  EXPECT_EQ(remains_of_image(conv(x, 6, 3)), "conv conv");
  EXPECT_EQ(remains_of_image(conv(pad(x, 1, 1), 6)), "conv conv");
}

TEST_F(Fusion, ABatchNormThatCannotFoldTakesOnePassWithItsActivation) {
  EXPECT_EQ(remains_of_image(relu(batch_norm(image()))), "conv+clamp");
}

TEST_F(Fusion, AScaleAndAShiftOfOneShapeTakeOnePass) {
  const Value x = float_input("x", {5, 7});
  const Value scaled = apply(kMultiply, x, random_constant({5, 1}));
  EXPECT_EQ(remains({apply(kAdd, scaled, random_constant({5, 1}))}), "multiply_add");
  EXPECT_EQ(remains({apply(kAdd, scaled, random_constant({7}))}), "multiply add");
  EXPECT_EQ(remains({scaled, apply(kAdd, scaled, random_constant({5, 1}))}), "multiply add");
}

TEST_F(Fusion, AConvolutionDropsAnAxisOfSizeOne) {
  const Value x = float_input("x", {1, 4, 9, 1});
  output("y", relu(conv(x, 6, {.window = {{.taps = 3}, {}}})));
  EXPECT_THAT(ir::to_text(optimize(graph())), ::testing::HasSubstr("conv{taps=[3], epilogue"));
}

TEST_F(Fusion, AResidualJoinsTheLaterConvolution) {
  const Value x = image();
  const Value branch = conv(x, 4, 3);
  EXPECT_EQ(remains_of_image(relu(apply(kAdd, x, branch))), "conv+add+clamp");
  EXPECT_EQ(remains_of_image(apply(kAdd, branch, conv(x, 4))), "conv conv+add");
}

TEST_F(Fusion, AnEpilogueNeitherSwapsASubtractionNorWidensTheResult) {
  const Value x = image();
  EXPECT_EQ(remains_of_image(apply(kSubtract, x, conv(x, 4))), "conv subtract");
  EXPECT_EQ(remains_of_image(apply(kAdd, conv(x, 1), x)), "conv add");
}

TEST_F(Fusion, OnlyAGatePerChannelJoinsTheNextConvolution) {
  const Value x = image();
  const Value per_image = apply(kSigmoid, conv(global_average(x), 4));
  EXPECT_EQ(remains_of_image(conv(apply(kMultiply, per_image, x), 6, 3)),
            "reduce_mean conv+sigmoid gated_conv");
  const Value per_pixel = apply(kSigmoid, conv(x, 1));
  EXPECT_EQ(remains_of_image(conv(apply(kMultiply, per_pixel, x), 6)),
            "conv+sigmoid multiply conv");
}

TEST_F(Fusion, OnlyZeroPaddingFoldsIntoAConvolution) {
  const Value x = image();
  EXPECT_EQ(remains_of_image(conv(pad(x, 1, 2), 6, 3)), "conv");
  EXPECT_EQ(remains_of_image(conv(pad(x, 1, 2, ir::Pad::Mode::kEdge), 6)), "pad conv");
  EXPECT_EQ(remains_of_image(conv(pad(x, 1, 2, ir::Pad::Mode::kConstant, 1), 6)), "pad conv");
  EXPECT_EQ(remains_of_image(conv(add(ir::Pad{{{0, 0}, {1, 0}, {0, 0}, {0, 0}}}, {x}), 6)),
            "pad conv");
}

TEST_F(Fusion, PaddingStaysBeforeSameAndTransposedConvolutions) {
  const Value x = pad(image(), 1, 0);
  const ir::Window same(2, {.taps = 3, .stride = 2, .padding = ir::Padding::kSameUpper});
  EXPECT_EQ(remains_of_image(conv(x, 6, ir::Conv{same})), "pad conv");
  EXPECT_EQ(remains_of_image(conv(x, 6, ir::Conv{same_window(2, 3), 1, true})),
            "pad conv_transpose");
}

TEST_F(Fusion, PaddingFollowsItsAxisThroughAReshapeThatKeepsItWhole) {
  const Value x = pad(float_input("x", {2, 1, 9}), 2, 1);
  const ir::Conv op{{{}, {.taps = 3}}};
  EXPECT_EQ(remains_of_image(conv(reshape(x, {2, 1, 1, 12}), 4, op)), "reshape conv reshape");
  EXPECT_EQ(remains_of_image(conv(reshape(x, {2, 1, 3, 4}), 4, op)), "pad reshape conv");
}

TEST_F(Fusion, ACropFoldsAsFarAsThereIsPaddingToTakeAway) {
  const ir::Dim time = symbol("time", 9);
  const Value x = to_channels_first(float_input("x", {2, time, 4}));
  const Value y = conv(x, 4, ir::Conv{{{.taps = 3, .pad_begin = 2, .pad_end = 2}}});
  EXPECT_EQ(remains_of_image(apply(kAdd, x, relu(slice(y, 2, {0, time})))), "conv+clamp+add");
  EXPECT_EQ(remains_of_image(slice(y, 2, {0, time - 1})), "conv slice");
  EXPECT_EQ(remains_of_image(slice(y, 1, {0, 2})), "conv slice");
}

TEST_F(Fusion, ACropTakesAStrideOfPaddingForEachOutput) {
  const Value y = conv(image(), 4, ir::Conv{ir::Window(2, {3, 2, 1, 2, 3})});
  EXPECT_EQ(remains_of_image(slice(y, 2, {1, 3})), "conv");
  EXPECT_EQ(remains_of_image(slice(y, 2, {2, 3})), "conv slice");
  EXPECT_EQ(remains_of_image(slice(apply(kAdd, y, random_constant({5, 5})), 2, {1, 3})),
            "conv+add slice");
}

TEST_F(Fusion, PaddingFoldsIntoAPoolOnlyWithItsDivisor) {
  const Value x = pad(image(), 1, 1);
  const ir::Window unpadded(2, {.taps = 3});
  EXPECT_EQ(remains_of_image(pool(x, {kAverage, unpadded})), "average_pool");
  EXPECT_EQ(remains_of_image(pool(x, {kAverageWithPadding, same_window(2, 3)})), "average_pool");
  EXPECT_EQ(remains_of_image(pool(x, {kAverage, same_window(2, 3)})), "pad average_pool");
  EXPECT_EQ(remains_of_image(pool(x, {kMax, unpadded})), "pad max_pool");
}

TEST_F(Fusion, WhicheverOfAnAverageAndAConvolutionShrinksTheTensorGoesFirst) {
  const Value x = image();
  const Value smooth = pool(x, {kAverageWithPadding, same_window(2, 3)});
  EXPECT_EQ(remains_of_image(relu(conv(smooth, 2))), "conv conv+clamp");
  EXPECT_EQ(remains_of_image(conv(smooth, 8)), "average_pool conv");
  const ir::Window halving(2, {.taps = 2, .stride = 2});
  EXPECT_EQ(remains_of_image(pool(conv(x, 2), {kAverage, halving})), "average_pool conv");
  EXPECT_EQ(remains_of_image(pool(relu(conv(x, 2)), {kAverage, halving})),
            "conv+clamp average_pool");
  EXPECT_EQ(remains_of_image(pool(conv(x, 2), {kMax, halving})), "conv max_pool");
}

TEST_F(Fusion, OnlyAProductWithOneConstantMatrixBecomesAConvolution) {
  const Value x = float_input("x", {2, 3, 80});
  EXPECT_EQ(remains({apply(kGelu, linear(layer_norm(x, 0.1), 70))}), "normalize conv+gelu");
  EXPECT_EQ(remains({matmul(x, random_constant({80, 70}))}), "conv");
  EXPECT_EQ(remains({matmul(x, random_constant({2, 80, 5}))}), "matmul");
  EXPECT_EQ(remains({matmul(x, float_input("m", {1, 80, 5}))}), "matmul");
}

}  // namespace
}  // namespace swath::passes
