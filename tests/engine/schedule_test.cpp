// What plans avoid: passes that only move data, and tensors that outgrow the cache.

#include <gmock/gmock.h>

#include "engine.h"
#include "support/network.h"

namespace swath::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Home = runtime::Buffer::Home;

class Schedule : public ::testing::Test {
 protected:
  // Its first convolution reads the image's planes as they are.
  ir::Value stem(int64_t channels, int64_t side) {
    return net.relu(net.conv(net.float_input("x", {1, 3, side, side}), channels));
  }

  std::vector<std::string> algorithms_for(ir::Value y) {
    net.output("y", net.global_average(y));
    return algorithms(net.graph(), net.random_inputs(), {.forced = {lower::ConvMethod::kDirect}});
  }

  Random random{0};
  Network net{random};
};

TEST_F(Schedule, ConcatenatedLayersWriteSideBySide) {
  const ir::Value x = stem(16, 8);
  const ir::Value two = net.add(ir::Concat{1}, {x, net.conv(x, 8, 3)});
  const ir::Value three = net.add(ir::Concat{1}, {two, net.conv(two, 8, 3)});
  EXPECT_THAT(algorithms_for(net.conv(three, 4, 3)),
              ElementsAre("direct", "direct", "direct", "direct", "reduce"));
}

TEST_F(Schedule, PaddingActivationsAndGatesJoinTheirConvolutions) {
  const ir::Value x = net.apply(Function::kTanh, net.conv(net.pad(stem(16, 8), 1, 2), 16, 3));
  const ir::Value gate = net.apply(Function::kSigmoid, net.conv(net.global_average(x), 16));
  EXPECT_THAT(algorithms_for(net.relu(net.conv(net.apply(Function::kMultiply, x, gate), 8))),
              ElementsAre("direct", "direct", "reduce", "direct", "direct", "reduce"));
}

TEST_F(Schedule, AnInvertedResidualNeverHoldsItsWideTensorsWhole) {
  const ir::Value wide = net.relu(net.conv(stem(16, 96), 192));
  net.output("y", net.conv(net.relu(net.conv(wide, 192, 3, 192)), 16));
  const platform::Caches caches{.level1 = 32 << 10, .level2 = 1 << 20};
  inspect_plan(net.graph(), net.random_inputs(), {.caches = caches},
               [&](const runtime::Plan& plan) {
                 int64_t window_bytes = 0;
                 for (const runtime::Step& step : plan.steps) {
                   if (step.output.layout.shape().back() != 192) continue;
                   const runtime::Buffer& buffer = plan.buffers[step.output.buffer];
                   EXPECT_EQ(buffer.home, Home::kWindow);
                   window_bytes += buffer.elements * buffer.element_bytes;
                 }
                 EXPECT_GT(window_bytes, 0);
                 EXPECT_LT(window_bytes, caches.level2);
               });
}

TEST_F(Schedule, AFootprintThatNoCacheHoldsIsNoReasonForTinyBands) {
  net.output("y", net.conv(net.float_input("x", {1, 32, 14'000}), 4,
                           {.window = {{.taps = 13, .dilation = 1000}}}));
  inspect_plan(net.graph(), net.random_inputs(), {.caches = {32 << 10, 1 << 20}},
               [](const runtime::Plan& plan) {
                 for (const runtime::Region& region : plan.regions)
                   EXPECT_LT(region.tasks[0].size(), 100);
               });
}

TEST_F(Schedule, ADilationWiderThanTheImageSkipsItsPadding) {
  const ir::WindowAxis axis{.taps = 3, .dilation = 12, .pad_begin = 12, .pad_end = 12};
  net.output("y", net.conv(stem(64, 14), 64, {.window = {axis, axis}}));
  EXPECT_THAT(algorithms(net.graph(), net.random_inputs()),
              ::testing::Contains(HasSubstr("skipping padding")));
}

}  // namespace
}  // namespace swath::testing
