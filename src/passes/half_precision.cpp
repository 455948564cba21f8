#include "passes/half_precision.h"

#include "reference/interpreter.h"

namespace swath::passes {
namespace {

ir::Constant widened(const ir::Constant& constant) {
  if (constant.dtype() != DType::kFloat16) return constant;
  return {DType::kFloat32, constant.shape(), [constant] {
            const Tensor halves = constant.tensor();
            return reference::evaluate(ir::Cast{DType::kFloat32}, {&halves, 1});
          }};
}

}  // namespace

ir::Graph widen_halves(const ir::Graph& source) {
  ir::Graph graph;
  std::vector<ir::Value> copies(source.size());
  const auto as_float32 = [&](ir::Value value) {
    if (graph[value].type.dtype != DType::kFloat16) return value;
    return graph.add(ir::Cast{DType::kFloat32}, {value}, graph[value].origin);
  };
  for (const auto& [name, value] : source.inputs()) {
    copies[value] = as_float32(graph.add_input(name, source[value].type));
  }
  for (ir::Value value = 0; value < source.size(); ++value) {
    const ir::Node& node = source[value];
    if (node.constant() != nullptr) copies[value] = graph.add_constant(widened(*node.constant()));
    if (node.op() == nullptr) continue;
    std::vector<ir::Value> inputs = node.inputs;
    for (ir::Value& input : inputs) input = copies[input];
    copies[value] = as_float32(graph.add(*node.op(), std::move(inputs), node.origin));
  }
  for (const auto& [name, value] : source.outputs()) {
    const bool is_half = source[value].type.dtype == DType::kFloat16;
    graph.add_output(
        name, is_half ? graph.add(ir::Cast{DType::kFloat16}, {copies[value]}, source[value].origin)
                      : copies[value]);
  }
  return graph;
}

}  // namespace swath::passes
