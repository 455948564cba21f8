#include <gtest/gtest.h>

#include "ir/text.h"
#include "passes/optimize.h"
#include "reference/interpreter.h"
#include "support/random_graph.h"

namespace swath::passes {
namespace {

constexpr int kSeeds = 400;

TEST(RandomGraphs, KeepTheirResultsAndLoseTheirDeadNodes) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    testing::Random random(seed);
    const auto [graph, inputs] = testing::random_graph(random);
    const ir::Graph optimized = optimize(graph);

    const std::vector<Tensor> expected = reference::run(graph, inputs);
    const std::vector<Tensor> actual = reference::run(optimized, inputs);
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
      ASSERT_TRUE(testing::is_close(actual[i], expected[i], 1e-5)) << to_text(graph) << "became\n"
                                                                   << to_text(optimized);
    }
    const std::vector<int> readers = optimized.count_readers();
    for (ir::Value value = 0; value < optimized.size(); ++value) {
      ASSERT_TRUE(readers[value] > 0 || std::holds_alternative<ir::Input>(optimized[value].source));
    }
  }
}

}  // namespace
}  // namespace swath::passes
