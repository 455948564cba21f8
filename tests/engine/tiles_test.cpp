// What is particular to tiles. The tests of convolutions and of random graphs cover them too.

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfloat>
#include <cmath>

#include "engine.h"
#include "ir/elements.h"
#include "ir/text.h"
#include "reference/interpreter.h"
#include "support/network.h"

namespace swath::testing {
namespace {

using ::testing::Contains;
using ::testing::Not;

Choices on_tiles(Precision precision = Precision::kHighest) {
  return {.set = tile_set(), .precision = precision, .forced = {lower::ConvMethod::kTiles}};
}

int count_split_inputs(const ir::Graph& graph, std::span<const Tensor> inputs) {
  int count = 0;
  inspect_plan(graph, inputs, on_tiles(), [&](const runtime::Plan& plan) {
    for (const runtime::Step& step : plan.steps) count += step.inputs[0].layout.pieces > 0 ? 1 : 0;
  });
  return count;
}

void expect_right_however_cut(const ir::Graph& graph, std::span<const Tensor> inputs,
                              Choices choices, double max_error, Random& random) {
  SCOPED_TRACE(ir::to_text(graph));
  const Tensor alone = make_model(graph, choices).run(inputs)[0];
  EXPECT_TRUE(is_close(alone, reference::run(graph, inputs)[0], max_error));
  choices.threads = random.one_of({1, 2, 3});
  choices.forced.band_rows = random.between(1, 4);
  choices.forced.strips = random.between(1, 2);
  EXPECT_TRUE(have_same_bits(make_model(graph, choices).run(inputs)[0], alone));
}

void spoil(Tensor& tensor, Random& random) {
  for (const float odd : {INFINITY, -INFINITY, NAN})
    tensor.values<float>()[random.between(0, tensor.size() - 1)] = odd;
}

// y = x * weight, on one channel.
float scaled_on_tiles(float x, float weight, Precision precision = Precision::kHighest) {
  ir::Builder net;
  const ir::Value input = net.input("x", {DType::kFloat32, {1, 2}});
  net.output("y",
             net.add(ir::Conv{}, {input, net.constant(Tensor::from<float>({1, 2}, {weight, 0})),
                                  net.full(DType::kFloat32, {1}, 0)}));
  const std::vector inputs{Tensor::from<float>({1, 2}, {x, 0})};
  EXPECT_THAT(algorithms(net.graph(), inputs, on_tiles()), Contains("tiles x6"));
  return make_model(net.graph(), on_tiles(precision)).run(inputs)[0].values<float>()[0];
}

TEST(Tiles, ProducersWritePiecesForTheirReaders) {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    Network net(random);
    ir::Value x = net.float_input("x", {random.between(1, 2), 20, random.between(5, 8), 9});
    x = net.relu(net.conv(x, 64));
    x = net.relu(net.conv(x, 128, random.one_of({1, 3}), random.one_of({1, 2})));
    net.output("y", net.conv(x, 40));
    std::vector<Tensor> inputs = net.random_inputs();
    EXPECT_EQ(count_split_inputs(net.graph(), inputs), 2);
    if (seed % 2 == 0) spoil(inputs[0], random);
    const auto precision = static_cast<Precision>(seed % 3);
    expect_right_however_cut(net.graph(), inputs, on_tiles(precision),
                             std::array{1e-6, 2e-5, 1e-2}[seed % 3], random);
  }
}

TEST(Tiles, ATensorThatIsAlsoAddedStaysWhole) {
  Random random(0);
  Network net(random);
  const ir::Value x = net.relu(net.conv(net.float_input("x", {1, 32, 6, 6}), 32));
  net.output("y", net.apply(Function::kAdd, net.conv(x, 32), x));
  EXPECT_EQ(count_split_inputs(net.graph(), net.random_inputs()), 0);
}

TEST(Tiles, MultiplyTwoComputedMatrices) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Network net(random);
    const int64_t depth = random.between(2, 100);
    const ir::Value left = net.float_input("left", {2, random.between(2, 40), depth});
    const ir::Value right =
        net.float_input("right", {random.between(1, 2), random.between(2, 300), depth});
    net.output("y", net.matmul(left, net.transpose(right, {0, 2, 1})));
    std::vector<Tensor> inputs = net.random_inputs();
    ASSERT_THAT(algorithms(net.graph(), inputs, on_tiles()), Contains("matmul, tiles"));
    if (seed % 3 < 2) spoil(inputs[seed % 3], random);
    expect_right_however_cut(net.graph(), inputs, on_tiles(), 1e-6, random);
  }
}

TEST(Tiles, KeepEveryBitFromTheLargestFloatDownToTheStatedLeast) {
  for (const float x : {FLT_MAX, -FLT_MAX, 0x1.ff0002p127F, 0x1.555556p0F, 0x1.555556p-103F}) {
    EXPECT_EQ(scaled_on_tiles(x, 1), x);
    EXPECT_EQ(scaled_on_tiles(1, x), x);
  }
  EXPECT_EQ(scaled_on_tiles(FLT_MAX, 2), INFINITY);
  EXPECT_TRUE(std::isfinite(scaled_on_tiles(FLT_MAX, 1, Precision::kMedium)));
  EXPECT_EQ(scaled_on_tiles(-INFINITY, 0.3F, Precision::kMedium), -INFINITY);
}

TEST(Tiles, GiveTheLargestIntegerSumsExactlyInGroups) {
  ir::Builder net;
  const Tensor image = ir::filled(DType::kUInt8, {1, 40, 256}, 255);
  const ir::Conv op{.window = {{.taps = 3}}, .groups = 2, .is_integer = true};
  net.output("y", net.add(op, {net.input("x", ir::type_of(image)),
                               net.full(DType::kInt8, {70, 128, 3}, -128),
                               net.full(DType::kInt32, {70}, 7), net.full(DType::kUInt8, {1}, 0),
                               net.full(DType::kInt32, {70}, 0)}));
  ASSERT_THAT(algorithms(net.graph(), {&image, 1}, on_tiles()), Contains("integer tiles"));
  EXPECT_TRUE(have_same_bits(make_model(net.graph(), on_tiles()).run(image)[0],
                             ir::filled(DType::kInt32, {1, 38, 70}, 7 - 255 * 128 * 128 * 3)));
}

TEST(Tiles, AreChosenForWideLayersButNotForThreeChannels) {
  const auto chosen = [](int64_t channels) {
    Random random(0);
    Network net(random);
    net.output("y", net.conv(net.float_input("x", {1, channels, 28, 28}), 256));
    return algorithms(net.graph(), net.random_inputs(), {.set = tile_set()});
  };
  EXPECT_THAT(chosen(256), Contains("tiles x6"));
  EXPECT_THAT(chosen(3), Not(Contains("tiles x6")));
}

TEST(Tiles, LeaveAThreadsConfigurationAsTheyFoundIt) {
  const auto exchange = kernels::kernels_for(tile_set()).tiles.exchange_config;
  const kernels::TileConfig another_librarys{.palette = 1, .row_bytes = {8}, .rows = {3}};
  for (const kernels::TileConfig& config : {kernels::TileConfig(), another_librarys}) {
    exchange(config);
    EXPECT_EQ(scaled_on_tiles(3, 5), 15);
    EXPECT_TRUE(exchange({}) == config);
  }
}

TEST(Tiles, WorkInAChildAfterFork) {
  ASSERT_EQ(scaled_on_tiles(3, 5), 15);
  const pid_t child = fork();
  if (child == 0) _exit(scaled_on_tiles(3, 7) == 21 ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace swath::testing
