// What the C++ interface promises beyond right results.

#include <gmock/gmock.h>

#include <thread>

#include "allocations.h"
#include "engine.h"
#include "support/errors.h"
#include "support/network.h"
#include "swath/stream.h"

namespace swath::testing {
namespace {

class ModelTest : public ::testing::Test {
 protected:
  ModelTest() {
    const ir::Value x = net.float_input("x", {1, 3, net.symbol("height", 40), 36});
    const ir::Value stem = net.relu(net.conv(x, 64, 3));
    const ir::Value wide = net.relu(net.conv(net.relu(net.conv(stem, 64, 3)), 128));
    const ir::Value narrow = net.conv(net.conv(wide, 128, 3, 128), 64);
    net.output("y", net.global_average(net.apply(Function::kAdd, narrow, stem)));
    inputs = net.random_inputs();
  }

  Random random{0};
  Network net{random};
  std::vector<Tensor> inputs;
};

TEST_F(ModelTest, AWarmRunIntoGivenOutputsAllocatesNothing) {
  for (const int threads : {1, 2, 8}) {
    const Model model = make_model(net.graph(), {.threads = threads});
    std::vector<Tensor> outputs = model.run(inputs);
    const int64_t before = allocations_so_far();
    ASSERT_GT(before, 0);
    for (int run = 0; run < 10; ++run) model.run(inputs, outputs);
    EXPECT_EQ(allocations_so_far(), before) << threads << " threads";
  }
}

TEST_F(ModelTest, CallersWithDifferentShapesMayRunAtOnce) {
  const Model model = make_model(net.graph(), {.threads = 2});
  const Model lonely = make_model(net.graph());
  std::vector<std::jthread> callers;
  for (int64_t height = 5; height < 13; ++height) {
    const std::vector<Tensor> own{random.tensor({1, 3, height, 36})};
    callers.emplace_back([&model, own, expected = lonely.run(own)[0]] {
      for (int run = 0; run < 20; ++run) EXPECT_TRUE(have_same_bits(model.run(own)[0], expected));
    });
  }
}

TEST(Threads, EachMayHaveAStreamOfOneModelWhileOthersRunIt) {
  Random random(0);
  Network net(random);
  net.output(
      "y", net.conv(net.relu(net.conv(net.float_input("x", {1, 8, net.symbol("time", 64)}), 32, 3)),
                    8, 3));
  const Tensor signal = net.random_inputs()[0];
  const Tensor expected = make_model(net.graph()).run(signal)[0];
  const Tensor first_part = Stream(make_model(net.graph()), 2).push(signal)[0];
  const Model model = make_model(net.graph(), {.threads = 2});
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 8; ++caller) {
    callers.emplace_back([&] {
      Stream stream(model, 2);
      for (int round = 0; round < 20; ++round, stream.reset()) {
        EXPECT_TRUE(have_same_bits(stream.push(signal)[0], first_part));
        EXPECT_TRUE(have_same_bits(model.run(signal)[0], expected));
      }
    });
  }
}

TEST_F(ModelTest, RefusesOutputsThatDoNotFitAndStaysUsable) {
  const Model model = make_model(net.graph());
  const Tensor expected = model.run(inputs)[0];
  const auto run_into = [&](std::vector<Tensor> outputs) {
    return [&, outputs]() mutable { model.run(inputs, outputs); };
  };
  constexpr Error::Kind kBad = Error::Kind::kBadArgument;
  EXPECT_TRUE(fails_with(kBad, "got 0 to fill", run_into({})));
  EXPECT_TRUE(fails_with(kBad, "output \"y\" must be", run_into({Tensor(DType::kFloat32, {64})})));
  const Tensor aliased = Tensor::borrow(DType::kFloat32, expected.shape(), inputs[0].data());
  EXPECT_TRUE(fails_with(kBad, "overlaps an input", run_into({aliased})));
  EXPECT_TRUE(have_same_bits(model.run(inputs)[0], expected));
}

}  // namespace
}  // namespace swath::testing
