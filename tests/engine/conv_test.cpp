// Each algorithm of one convolution, against the reference's sums in double.

#include <gmock/gmock.h>

#include <limits>

#include "engine.h"
#include "ir/text.h"
#include "lower/conv/onednn.h"
#include "reference/interpreter.h"
#include "support/network.h"

namespace swath::testing {
namespace {

using lower::ConvMethod;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

struct Problem {
  ir::Graph graph;
  std::vector<Tensor> inputs;
};

ir::WindowAxis random_axis(Random& random, int rank) {
  if (rank == 3 && random.chance(0.8))
    return {.taps = 3, .pad_begin = random.between(0, 1), .pad_end = 1};
  ir::WindowAxis axis{.taps = random.one_of<int64_t>({1, 2, 3, 3, 3, 4, 5, 7}),
                      .stride = random.one_of<int64_t>({1, 1, 1, 2, 3}),
                      .dilation = random.one_of<int64_t>({1, 1, 1, 2, 3})};
  axis.pad_begin = random.between(0, axis.span() / 2);
  axis.pad_end = random.between(0, (axis.span() - 1) / 2);
  return axis;
}

// A ReLU, a convolution of any form, and perhaps a residual and an activation.
Problem random_conv(Random& random, bool wide) {
  const int rank = wide ? random.one_of({1, 2}) : random.one_of({1, 2, 2, 2, 3, 4});
  ir::Conv op{.groups = wide ? 1 : random.one_of<int64_t>({1, 1, 1, 2, 5}),
              .transposed = random.chance(0.2)};
  const bool depthwise = !wide && random.chance(0.15);
  if (depthwise) op.groups = random.between(2, rank > 2 ? 5 : 20);
  const int64_t most = rank > 2 ? 3 : 70 / op.groups / rank;
  const auto group_size = random.one_of<int64_t>({1, 1, 2, 4, 8});
  const int64_t channels = depthwise ? group_size : random.between(wide ? 16 : 1, wide ? 70 : most);
  const int64_t filters = depthwise ? group_size
                          : wide    ? random.between(50, 230)
                                    : random.between(1, 2 * most);

  ir::Dims shape{random.between(1, 2), channels * op.groups};
  for (int axis = 0; axis < rank; ++axis) {
    op.window.push_back(rank == 4 || (wide && axis > 0) ? ir::WindowAxis{random.between(1, 2)}
                                                        : random_axis(random, rank));
    const int64_t least = op.transposed ? 1 : op.window.back().span();
    shape.emplace_back(least + random.between(0, rank == 1 ? 150 : 18 / rank));
  }

  Network net(random);
  ir::Value y = net.conv(net.relu(net.float_input("x", shape)), filters * op.groups, op);
  if (random.chance(0.3)) y = net.apply(Function::kAdd, y, net.float_input("skip", net.shape(y)));
  if (random.chance(0.3)) y = net.clamp(y, -0.5, 6);
  net.output("y", y);
  return {net.graph(), net.random_inputs()};
}

Problem image_conv(Random& random, int64_t channels, int64_t filters, int64_t side) {
  Network net(random);
  net.output("y", net.conv(net.relu(net.float_input("x", {1, channels, side, side})), filters, 3));
  return {net.graph(), net.random_inputs()};
}

struct Method {
  ConvMethod method;
  Precision precision;
  double max_error;
  const char* algorithm;
};

class ConvTest : public ::testing::TestWithParam<Method> {
 protected:
  static bool needs_tiles() { return GetParam().method == ConvMethod::kTiles; }
  static platform::InstructionSet usual_set() {
    return needs_tiles() ? tile_set() : platform::best_instruction_set("");
  }

  static Choices choices(platform::InstructionSet set = usual_set()) {
    return {.set = set, .precision = GetParam().precision, .forced = {GetParam().method}};
  }
};

TEST_P(ConvTest, CanBeForced) {
  Random random(0);
  const auto [graph, inputs] = image_conv(random, 32, 128, 6);
  EXPECT_THAT(algorithms(graph, inputs, choices()), Contains(GetParam().algorithm));
}

TEST_P(ConvTest, KeepsItsPrecisionInEveryFormAndItsBitsOnAnyThreads) {
  for (int seed = 0; seed < 120; ++seed) {
    Random random(seed);
    const auto [graph, inputs] = random_conv(
        random, (needs_tiles() || GetParam().method == ConvMethod::kSkipZeros) && seed % 3 == 0);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + ir::to_text(graph));
    const Tensor expected = reference::run(graph, inputs)[0];
    for (const platform::InstructionSet set : platform::available_instruction_sets()) {
      if (needs_tiles() && !kernels::kernels_for(set).tiles) continue;
      Choices options = choices(set);
      const Tensor alone = make_model(graph, options).run(inputs)[0];
      ASSERT_TRUE(is_close(alone, expected, GetParam().max_error));
      options.threads = random.one_of({2, 3, 8});
      options.forced.band_rows = random.between(1, 9);
      ASSERT_TRUE(have_same_bits(make_model(graph, options).run(inputs)[0], alone));
    }
  }
}

TEST_P(ConvTest, KeepsItsPrecisionOverALongSum) {
  Random random(1);
  const auto [graph, inputs] = image_conv(random, 256, 128, 6);
  EXPECT_TRUE(is_close(make_model(graph, choices()).run(inputs)[0],
                       reference::run(graph, inputs)[0], GetParam().max_error));
}

TEST_P(ConvTest, PutsNanAndInfinityWherePlainSumsDo) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    auto [graph, inputs] = random_conv(random, seed % 4 == 0);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + ir::to_text(graph));
    const std::span<float> data = inputs[0].values<float>();
    for (const float odd : {std::numeric_limits<float>::infinity(), std::nanf("")}) {
      data[random.between(0, std::ssize(data) - 1)] = odd;
    }
    ASSERT_TRUE(is_close(make_model(graph, choices()).run(inputs)[0],
                         reference::run(graph, inputs)[0], GetParam().max_error));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , ConvTest,
    ::testing::Values(
        Method{ConvMethod::kDirect, Precision::kHighest, 1e-6, "direct"},
        Method{ConvMethod::kSkipZeros, Precision::kHighest, 1e-6, "direct, skipping zeros"},
        Method{ConvMethod::kSkipPadding, Precision::kHighest, 1e-6, "direct, skipping padding"},
        Method{ConvMethod::kWinograd2, Precision::kHighest, 1e-6, "winograd 2x2"},
        Method{ConvMethod::kWinograd4, Precision::kHigh, 1e-5, "winograd 4x4"},
        Method{ConvMethod::kTiles, Precision::kHighest, 1e-6, "tiles x6"},
        Method{ConvMethod::kTiles, Precision::kHigh, 1e-5, "tiles x3"},
        Method{ConvMethod::kTiles, Precision::kMedium, 4e-3, "tiles x1"}));

TEST(NarrowConv, KeepsItsPrecisionAndItsBitsOnAnyThreads) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    Network net(random);
    const ir::Value x =
        net.float_input("x", {random.between(1, 2), 4 * random.between(1, 9), 9, 11});
    ir::Value y = net.conv(x, random.between(1, 27),
                           {same_window(2, random.one_of({1, 3}), random.between(1, 2))});
    if (random.chance(0.5))
      y = net.relu(net.apply(Function::kAdd, y, net.float_input("skip", net.shape(y))));
    net.output("y", y);
    const std::vector<Tensor> inputs = net.random_inputs();
    SCOPED_TRACE(ir::to_text(net.graph()));
    for (const platform::InstructionSet set : platform::available_instruction_sets()) {
      const Choices choices{.set = set, .forced = {ConvMethod::kNarrow}};
      if (net.channels(y) <= 4) {
        ASSERT_THAT(algorithms(net.graph(), inputs, choices), Contains("direct, narrow"));
      }
      const Tensor alone = make_model(net.graph(), choices).run(inputs)[0];
      ASSERT_TRUE(is_close(alone, reference::run(net.graph(), inputs)[0], 1e-6));
      const Choices shared{.set = set, .threads = 3, .forced = {ConvMethod::kNarrow, 2}};
      ASSERT_TRUE(have_same_bits(make_model(net.graph(), shared).run(inputs)[0], alone));
    }
  }
}

TEST(OneDnn, EqualsTheReferenceInEveryForm) {
  if (!lower::has_onednn()) GTEST_SKIP() << "this build has no oneDNN";
  int through_onednn = 0;
  for (int seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const auto [graph, inputs] = random_conv(random, false);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + ir::to_text(graph));
    const Choices choices{.threads = 1 + seed % 2, .uses_onednn = true};
    through_onednn +=
        static_cast<int>(std::ranges::count(algorithms(graph, inputs, choices), "onednn"));
    ASSERT_TRUE(is_close(make_model(graph, choices).run(inputs)[0],
                         reference::run(graph, inputs)[0], 1e-6));
  }
  EXPECT_GT(through_onednn, 100);
}

TEST(Precision, HighestNeverUsesLargeTiles) {
  Random random(0);
  const auto [graph, inputs] = image_conv(random, 64, 64, 32);
  EXPECT_THAT(algorithms(graph, inputs), Contains("winograd 2x2"));
  EXPECT_THAT(algorithms(graph, inputs, {.precision = Precision::kHigh}), Contains("winograd 4x4"));
  EXPECT_THAT(algorithms(graph, inputs, {.forced = {ConvMethod::kWinograd4}}),
              Not(Contains(HasSubstr("4x4"))));
}

}  // namespace
}  // namespace swath::testing
