#include "reference/interpreter.h"

#include <new>
#include <stdexcept>

#include "base/errors.h"
#include "base/limits.h"
#include "ir/binding.h"
#include "reference/families.h"

namespace swath::reference {
namespace {

Error out_of_memory(const ir::Type& type) {
  return past_limit("there is not enough memory to compute {}", type.to_string());
}

}  // namespace

Tensor evaluate(const ir::Op& op, std::span<const Tensor> inputs) {
  std::vector<ir::Type> input_types;
  for (const Tensor& input : inputs) input_types.push_back(ir::type_of(input));
  const ir::Type type = ir::infer(op, input_types);
  const Shape shape = ir::numbers(type.shape).value();
  if (checked_product(shape) == 0) return {type.dtype, shape};
  try {
    return std::visit([&](const auto& each) { return compute(each, inputs, shape); }, op);
  } catch (const std::bad_alloc&) {
    throw out_of_memory(type);
  } catch (const std::length_error&) {
    throw out_of_memory(type);
  }
}

bool is_quick(const ir::Graph& graph, const ir::Node& node) {
  const auto size_of_input = [&](int input, std::size_t first_axis) {
    return static_cast<double>(
        ir::product(std::span(graph[node.inputs[input]].type.shape).subspan(first_axis)).number());
  };
  double steps = 0;  // For each element, where that is more than a few.
  if (node.as<ir::MatMul>()) steps = size_of_input(0, node.type.rank() - 1);
  if (node.as<ir::Conv>() || node.as<ir::Recur>()) steps = size_of_input(1, 1);
  if (const auto* pool = node.as<ir::Pool>()) {
    steps = 1;
    for (const ir::WindowAxis& axis : pool->window) steps *= static_cast<double>(axis.taps);
  }
  return steps == 0 ||
         steps * static_cast<double>(ir::product(node.type.shape).number()) <= kMaxFoldingSteps;
}

std::vector<Tensor> run(const ir::Graph& graph, std::span<const Tensor> inputs) {
  const ir::Binding binding = ir::bind(graph, inputs);
  std::vector<Tensor> values(graph.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) values[graph.inputs()[i].value] = inputs[i];

  std::vector<int> readers = graph.count_live_readers();
  const auto read = [&](ir::Value value) {
    Tensor tensor = values[value];
    if (--readers[value] == 0) values[value] = {};
    return tensor;
  };
  for (ir::Value value = 0; value < graph.size(); ++value) {
    const ir::Node& node = graph[value];
    if (readers[value] == 0) continue;
    if (node.constant()) values[value] = node.constant()->tensor();
    if (!node.op()) continue;
    std::vector<Tensor> operands;
    for (const ir::Value input : node.inputs) operands.push_back(read(input));
    values[value] = with_context(
        [&] { return node.describe(); },
        [&] { return evaluate(ir::evaluate_dims(*node.op(), binding.symbols), operands); });
  }

  std::vector<Tensor> outputs;
  for (const ir::Port& output : graph.outputs()) outputs.push_back(read(output.value));
  return outputs;
}

}  // namespace swath::reference
