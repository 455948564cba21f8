// Builds models straight from graphs, with the choices that a user's options do not reach.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "lower/target.h"
#include "runtime/plan.h"
#include "swath/model.h"

namespace swath::testing {

struct Choices {
  platform::InstructionSet set = platform::best_instruction_set("");
  int threads = 1;
  Precision precision = Precision::kHighest;
  lower::Forced forced;
  platform::Caches caches = platform::caches();
  bool uses_onednn = false;
};

// The hardware's tiles if SWATH_ISA asks for them, and otherwise their twin.
inline platform::InstructionSet tile_set() {
  return platform::available_instruction_sets().front();
}

Model make_model(const ir::Graph& graph, const Choices& choices = {});

void inspect_plan(const ir::Graph& graph, std::span<const Tensor> inputs, const Choices& choices,
                  const std::function<void(const runtime::Plan&)>& inspect);

// The algorithm of each stage, in order.
std::vector<std::string> algorithms(const ir::Graph& graph, std::span<const Tensor> inputs,
                                    const Choices& choices = {});

bool have_same_bits(const Tensor& a, const Tensor& b);

}  // namespace swath::testing
