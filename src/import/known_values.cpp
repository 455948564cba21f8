#include "import/known_values.h"

#include <map>

#include "base/element.h"
#include "reference/interpreter.h"

namespace swath::import {
namespace {

// Far more than any list of pads or sizes, and too few for importing ever to read weights.
constexpr int64_t kMaxListElements = 1024;

constexpr int64_t kMaxTableElements = int64_t{1} << 22;

bool is_small(const ir::Type& type, int64_t limit) {
  const auto shape = ir::numbers(type.shape);
  return shape && checked_product(*shape) <= limit;
}

bool has_fixed_source(const ir::Node& node) {
  return node.constant() || (node.op() && !node.as<ir::DimTensor>());
}

std::optional<Tensor> evaluate(const ir::Graph& graph, ir::Value result,
                               int64_t limit = kMaxListElements) {
  // Ordered by value, and so each comes after those that it reads.
  std::map<ir::Value, Tensor> tensors;
  for (std::vector<ir::Value> pending = {result}; !pending.empty();) {
    const ir::Value value = pending.back();
    pending.pop_back();
    if (!tensors.try_emplace(value).second) continue;
    const ir::Node& node = graph[value];
    if (!has_fixed_source(node) || !is_small(node.type, limit)) return std::nullopt;
    pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
  }

  for (auto& [value, tensor] : tensors) {
    const ir::Node& node = graph[value];
    if (!reference::is_quick(graph, node)) return std::nullopt;
    std::vector<Tensor> inputs;
    for (const ir::Value input : node.inputs) inputs.push_back(tensors.at(input));
    tensor = node.constant() ? node.constant()->tensor() : reference::evaluate(*node.op(), inputs);
  }
  return tensors.at(result);
}

}  // namespace

std::optional<std::vector<double>> known_numbers(const Operand& x) {
  const auto tensor = evaluate(x.builder().graph(), x.value());
  if (!tensor) return std::nullopt;
  const Tensor converted = reference::evaluate(ir::Cast{DType::kFloat64}, {&*tensor, 1});
  const auto elements = converted.values<double>();
  return std::vector(elements.begin(), elements.end());
}

std::optional<Tensor> known_table(const Operand& x) {
  if (const ir::Constant* const constant = x.builder().graph()[x.value()].constant()) {
    return constant->tensor();
  }
  return evaluate(x.builder().graph(), x.value(), kMaxTableElements);
}

Operand fold_if_integers(const Operand& x) {
  ir::Builder& builder = x.builder();
  if (is_float(x.dtype()) || builder.graph()[x.value()].constant()) return x;
  const auto tensor = evaluate(builder.graph(), x.value());
  return tensor ? Operand(builder, builder.constant(*tensor)) : x;
}

}  // namespace swath::import
