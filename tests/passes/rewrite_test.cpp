#include "passes/rewrite_test.h"

#include <fmt/ranges.h>

#include "ir/text.h"
#include "passes/optimize.h"
#include "reference/interpreter.h"
#include "support/random_graph.h"

namespace swath::passes {
namespace {

void expect_same_results(const ir::Graph& before, const ir::Graph& after,
                         const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> expected = reference::run(before, inputs);
  const std::vector<Tensor> actual = reference::run(after, inputs);
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_TRUE(testing::is_close(actual[i], expected[i], 1e-5)) << to_text(before) << "became\n"
                                                                 << to_text(after);
  }
}

std::string short_name(const ir::Op& op) {
  const std::string text = ir::to_string(op);
  std::string name = text.substr(0, text.find('{'));
  if (const auto* convolution = std::get_if<ir::Conv>(&op)) {
    if (convolution->gated) name.insert(0, "gated_");
    for (const ir::Pointwise& step : convolution->epilogue) {
      name += fmt::format("+{}", name_of(step.function));
    }
  }
  return name;
}

TEST(RandomGraphs, KeepTheirResultsAndLoseTheirDeadNodes) {
  for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    testing::Random random(seed);
    const auto [graph, inputs] = testing::random_graph(random);
    const ir::Graph optimized = optimize(graph);
    expect_same_results(graph, optimized, inputs);
    const std::vector<int> readers = optimized.count_readers();
    for (Value value = 0; value < optimized.size(); ++value) {
      EXPECT_TRUE(readers[value] > 0 || std::holds_alternative<ir::Input>(optimized[value].source));
    }
  }
}

}  // namespace

std::string RewriteTest::remains(const std::vector<Value>& outputs) {
  ir::Graph before = graph();
  for (const Value value : outputs) before.add_output(fmt::format("y{}", value), value);
  const ir::Graph after = optimize(before);
  expect_same_results(before, after, random_inputs());

  std::vector<std::string> names;
  for (Value value = 0; value < after.size(); ++value) {
    if (const ir::Op* op = after[value].op()) names.push_back(short_name(*op));
  }
  return fmt::format("{}", fmt::join(names, " "));
}

}  // namespace swath::passes
