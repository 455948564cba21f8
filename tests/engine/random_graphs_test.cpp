#include "engine.h"
#include "ir/text.h"
#include "reference/interpreter.h"
#include "support/random_graph.h"

namespace swath::testing {
namespace {

using lower::ConvMethod;

constexpr int kGraphs = 300;

Choices random_choices(Random& random) {
  const auto sets = platform::available_instruction_sets();
  Choices choices{.set = sets[random.between(0, std::ssize(sets) - 1)]};
  if (random.chance(0.7)) {
    choices.forced.conv_method =
        random.one_of({ConvMethod::kDirect, ConvMethod::kSkipZeros, ConvMethod::kSkipPadding,
                       ConvMethod::kNarrow, ConvMethod::kWinograd2});
  }
  if (random.chance(0.15)) choices = {.set = tile_set(), .forced = {ConvMethod::kTiles}};
  // So small a cache makes the cost model cut these small tensors as it does large ones.
  if (random.chance(0.5)) choices.caches.level2 = random.between(1, 64) << 10;
  return choices;
}

TEST(RandomGraphs, EqualTheReferenceAndHaveTheSameBitsHoweverTheyAreCut) {
  for (int seed = 0; seed < kGraphs; ++seed) {
    Random random(seed);
    const auto [graph, inputs] = random_graph(random);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + ir::to_text(graph));
    Choices choices = random_choices(random);
    const std::vector<Tensor> expected = reference::run(graph, inputs);
    const std::vector<Tensor> alone = make_model(graph, choices).run(inputs);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      ASSERT_TRUE(is_close(alone[i], expected[i], 1e-4));
    }

    for (const int threads : {1, 2, 3, 8}) {
      choices.threads = threads;
      choices.forced.band_rows = random.one_of<std::optional<int64_t>>({std::nullopt, 1, 2, 5});
      choices.forced.strips = random.one_of<std::optional<int64_t>>({std::nullopt, 2, 3});
      const std::vector<Tensor> shared = make_model(graph, choices).run(inputs);
      for (std::size_t i = 0; i < expected.size(); ++i) {
        ASSERT_TRUE(have_same_bits(shared[i], alone[i])) << threads << " threads, output " << i;
      }
    }
  }
}

}  // namespace
}  // namespace swath::testing
