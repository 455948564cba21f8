// What only C++ can see of a stream: that it allocates nothing, and the tensors that it fills.

#include "swath/stream.h"

#include <gtest/gtest.h>

#include "allocations.h"
#include "engine.h"
#include "support/errors.h"
#include "support/network.h"

namespace swath::testing {
namespace {

class Streams : public ::testing::Test {
 protected:
  Streams() {
    ir::Value x = net.conv(net.float_input("x", {1, 2, net.symbol("time", 1)}), 8);
    for (const int64_t dilation : {1, 30, 900}) {
      const ir::WindowAxis causal{.taps = 3, .dilation = dilation, .pad_begin = 2 * dilation};
      x = net.apply(Function::kAdd, x, net.relu(net.conv(x, 8, {.window = {causal}})));
    }
    net.output("y", net.conv(x, 1, {.window = same_window(1, 5, 2)}));
  }

  Random random{0};
  Network net{random};
};

TEST_F(Streams, AWarmPushAllocatesNothingHoweverLongTheSignalRuns) {
  Stream stream(make_model(net.graph()), 2);
  const std::vector<Tensor> chunks{random.tensor({1, 2, 1}), random.tensor({1, 2, 0}),
                                   random.tensor({1, 2, 128}), random.tensor({1, 2, 999})};
  Tensor output(DType::kFloat32, {1, 1, 500});
  int64_t pushed = 1;
  int64_t given = stream.push({chunks.data(), 1}, {&output, 1})[0];
  const int64_t before = allocations_so_far();
  for (int i = 0; i < 400; ++i) {
    const Tensor& chunk = chunks[random.between(0, 3)];
    pushed += chunk.shape()[2];
    given += stream.push({&chunk, 1}, {&output, 1})[0];
  }
  EXPECT_EQ(allocations_so_far(), before);
  EXPECT_EQ(given + stream.flush()[0].shape()[2], (pushed + 1) / 2);
}

TEST_F(Streams, AnOutputThatIsTooShortIsRefusedAndNothingIsLost) {
  const Model model = make_model(net.graph());
  Stream stream(model, 2);
  const Tensor chunk = random.tensor({1, 2, 40});
  Tensor output(DType::kFloat32, {1, 1, 18});
  EXPECT_TRUE(fails_with(Error::Kind::kBadArgument, "room for float32[1, 1, 19]",
                         [&] { stream.push({&chunk, 1}, {&output, 1}); }));
  EXPECT_TRUE(
      is_close(stream.push(chunk)[0],
               Tensor::borrow(DType::kFloat32, {1, 1, 19}, model.run(chunk)[0].data()).copy()));
}

}  // namespace
}  // namespace swath::testing
