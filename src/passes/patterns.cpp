#include "passes/patterns.h"

#include <algorithm>

#include "ir/elements.h"

namespace swath::passes {

bool is_commutative(Function function) {
  return function == Function::kAdd || function == Function::kMultiply ||
         function == Function::kMinimum || function == Function::kMaximum;
}

std::optional<Match<ir::Pointwise>> match_function(const Rewriter& graph, Value value,
                                                   Function function) {
  const auto* op = graph[value].as<ir::Pointwise>();
  if (op == nullptr || op->function != function) return std::nullopt;
  return graph.producer<ir::Pointwise>(value);
}

std::optional<WithConstant> match_with_constant(const Rewriter& graph, Value value) {
  const ir::Node& node = graph[value];
  const auto* op = node.as<ir::Pointwise>();
  if (op == nullptr || operand_count(op->function) != 2) return std::nullopt;

  Value x = node.inputs[0];
  Value constant = node.inputs[1];
  if (is_commutative(op->function) && !graph.is_constant(constant)) std::swap(x, constant);
  if (graph[x].type != node.type || graph.dtype(constant) != DType::kFloat32) return std::nullopt;
  auto elements = graph.small_constant(constant);
  if (!elements) return std::nullopt;
  return WithConstant{op->function, x, constant, *std::move(elements)};
}

std::optional<WithNumber> match_with_number(const Rewriter& graph, Value value, Function function) {
  const auto* op = graph[value].as<ir::Pointwise>();
  if (op == nullptr || op->function != function) return std::nullopt;
  const auto match = match_with_constant(graph, value);
  if (!match) return std::nullopt;
  const auto elements = match->elements.values<float>();
  const auto equals_first = [&](float element) { return element == elements[0]; };
  if (elements.empty() || !std::ranges::all_of(elements, equals_first)) return std::nullopt;
  return WithNumber{match->x, elements[0]};
}

bool is_unpadded(const ir::WindowAxis& axis) {
  if (axis.padding != ir::Padding::kExplicit) return axis.taps == 1;
  return axis.pad_begin == 0 && axis.pad_end == 0 && !axis.keeps_overhang;
}

std::optional<int> sliced_axis(const ir::Slice& slice, const ir::Dims& shape) {
  std::optional<int> found;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (slice.axes[axis] == ir::Slice::Axis{0, shape[axis]}) continue;
    if (found) return std::nullopt;
    found = axis;
  }
  return found;
}

std::optional<Tensor> constant_elements(const Rewriter& graph, Value value) {
  const ir::Constant* const constant = graph[value].constant();
  return constant != nullptr ? std::optional(constant->tensor()) : std::nullopt;
}

std::optional<double> sole_number(const Rewriter& graph, Value value) {
  const auto elements = graph.small_constant(value);
  if (!elements || elements->size() != 1) return std::nullopt;
  return ir::widen<double>(*elements).front();
}

bool is_all_zeros(const Rewriter& graph, Value value) {
  if (graph[value].as<ir::Broadcast>() != nullptr)
    return is_all_zeros(graph, graph[value].inputs[0]);
  const auto elements = constant_elements(graph, value);
  return elements && std::ranges::count(ir::widen<double>(*elements), 0) == elements->size();
}

}  // namespace swath::passes
