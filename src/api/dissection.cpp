#include "api/dissection.h"

#include <map>

#include "api/load.h"
#include "ir/binding.h"

namespace swath {
namespace {

Dissection dissect_script(import::Script& script, std::span<const Tensor> inputs,
                          const Options& options, const RunGraph& run) {
  struct Compiled {
    Model model;
    ir::Graph graph;
    std::optional<std::size_t> part;
  };
  std::map<const void*, Compiled> compiled;  // Copies of a model share their list of inputs.
  Dissection result;
  const auto compile = [&](const ir::Graph& graph) {
    Model model = make_model({.graph = graph}, options);
    compiled.emplace(&model.inputs(), Compiled{model, graph});
    return model;
  };
  const auto note_and_run = [&](const Model& model, std::span<const Tensor> arguments) {
    Compiled& known = compiled.at(&model.inputs());
    if (!known.part) {
      known.part = result.parts.size();
      result.parts.push_back({known.graph, {arguments.begin(), arguments.end()}, 0});
    }
    ++result.parts[*known.part].runs;
    return run(known.graph, &model, arguments);
  };
  result.outputs = script.run(inputs, {compile, note_and_run});
  return result;
}

}  // namespace

Dissection dissect(const import::Imported& imported, std::span<const Tensor> inputs,
                   const Options& options, const RunGraph& run) {
  std::vector<Tensor> all(inputs.begin(), inputs.end());
  all.insert(all.end(), imported.state.begin(), imported.state.end());
  ir::bind(imported.graph, all);
  if (imported.script) return dissect_script(*imported.script, inputs, options, run);
  return {.parts = {{imported.graph, all}}, .outputs = run(imported.graph, nullptr, all)};
}

std::vector<std::vector<ir::Value>> group_by_origin(const ir::Graph& graph) {
  const std::vector<int> readers = graph.count_live_readers();
  std::vector<std::vector<ir::Value>> layers;
  for (ir::Value value = 0; value < graph.size(); ++value) {
    if (readers[value] == 0 || !graph[value].op()) continue;
    if (layers.empty() || graph[layers.back().back()].origin != graph[value].origin)
      layers.emplace_back();
    layers.back().push_back(value);
  }
  return layers;
}

}  // namespace swath
