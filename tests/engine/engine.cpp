#include "engine.h"

#include <cstring>

#include "api/graph_engine.h"

namespace swath::testing {
namespace {

std::shared_ptr<GraphEngine> make_engine(const ir::Graph& graph, const Choices& choices) {
  const lower::Target target{kernels::kernels_for(choices.set), choices.caches, choices.precision,
                             choices.forced, choices.uses_onednn ? choices.threads : 0};
  return std::make_shared<GraphEngine>(graph, target,
                                       std::make_shared<platform::ThreadPool>(choices.threads));
}

}  // namespace

Model make_model(const ir::Graph& graph, const Choices& choices) {
  return Model(make_engine(graph, choices));
}

void inspect_plan(const ir::Graph& graph, std::span<const Tensor> inputs, const Choices& choices,
                  const std::function<void(const runtime::Plan&)>& inspect) {
  const auto engine = make_engine(graph, choices);
  inspect(*engine->plan_for(inputs));
}

std::vector<std::string> algorithms(const ir::Graph& graph, std::span<const Tensor> inputs,
                                    const Choices& choices) {
  std::vector<std::string> names;
  inspect_plan(graph, inputs, choices, [&](const runtime::Plan& plan) {
    for (const runtime::Step& step : plan.steps) names.push_back(step.stage->algorithm());
  });
  return names;
}

bool have_same_bits(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() &&
         (a.size() == 0 || std::memcmp(a.data(), b.data(), a.size_in_bytes()) == 0);
}

}  // namespace swath::testing
