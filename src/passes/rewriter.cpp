#include "passes/rewriter.h"

#include <algorithm>

#include "base/errors.h"
#include "passes/axis_order.h"
#include "passes/folding.h"
#include "reference/interpreter.h"

namespace swath::passes {
namespace {

// Holds any usual vector with one element per channel, and no weights worth leaving in their file.
constexpr int64_t kSmallElements = 4096;

// Bounds the depth of a recipe and the work of following it. The rest is computed on every run.
constexpr int kMaxRecipeSteps = 64;

// Of a shape that holds only numbers.
int64_t count_elements(const ir::Node& node) { return ir::product(node.type.shape).number(); }

}  // namespace

ir::Graph rewrite(const ir::Graph& source, const std::vector<Rule>& rules, Folding folding) {
  const std::vector<int> readers = source.count_live_readers();
  std::vector<Value> copies(source.size());
  Rewriter graph;
  graph.folding_ = folding;
  for (const auto& [name, value] : source.inputs()) {
    copies[value] = graph.noted(graph.builder_.input(name, source[value].type));
    graph.add_readers(copies[value], readers[value]);
  }
  for (Value value = 0; value < source.size(); ++value) {
    const ir::Node& node = source[value];
    if (readers[value] == 0 || std::holds_alternative<ir::Input>(node.source)) continue;
    std::vector<Value> inputs = node.inputs;
    for (Value& input : inputs) input = copies[input];
    graph.source_value_ = value;
    graph.origin_ = node.origin;
    copies[value] = with_context([&] { return node.describe(); },
                                 [&] { return graph.visit(node, inputs, readers[value], rules); });
  }
  for (const auto& [name, value] : source.outputs()) graph.builder_.output(name, copies[value]);
  return std::move(graph.builder_.graph());
}

std::optional<Tensor> Rewriter::small_constant(Value value) const {
  const ir::Node& node = (*this)[value];
  if (node.constant() == nullptr || facts_[value].recipe_steps != 1) return std::nullopt;
  if (count_elements(node) > kSmallElements) return std::nullopt;
  return node.constant()->tensor();
}

Value Rewriter::add(ir::Op op, std::vector<Value> inputs) {
  if (!are_constants(inputs)) {
    builder_.set_origin(origin_);
    return noted(builder_.add(std::move(op), std::move(inputs)));
  }
  // The builder would fold a Reshape into a recipe, which hides how many steps that has.
  const Value value = noted(builder_.graph().add(std::move(op), std::move(inputs), origin_));
  const ir::Node& node = (*this)[value];
  if (!is_constant(value) || count_elements(node) > kSmallElements) return value;

  if (folding_ != Folding::kAll && node.as<ir::Dequantize>() != nullptr) return value;
  std::vector<Tensor> operands;
  for (const Value input : node.inputs) {
    const auto operand = small_constant(input);
    if (!operand) return value;
    operands.push_back(*operand);
  }
  return constant(fold(*node.op(), operands));
}

Value Rewriter::add_in_place_of(Value original, ir::Op op, std::vector<Value> inputs) {
  ir::Origin own = std::exchange(origin_, (*this)[original].origin);
  const Value value = add(std::move(op), std::move(inputs));
  origin_ = std::move(own);
  return value;
}

Value Rewriter::reshape(Value x, ir::Dims shape) {
  if ((*this)[x].type.shape == shape) return x;
  if ((*this)[x].as<ir::Reshape>() != nullptr) return reshape((*this)[x].inputs[0], shape);
  return add(ir::Reshape{std::move(shape)}, {x});
}

Value Rewriter::transpose(Value x, std::vector<int> order) {
  if (std::ranges::is_sorted(order)) return x;
  if (const auto inner = producer<ir::Transpose>(x)) {
    return transpose(inner->inputs[0], permute(inner->op.order, order));
  }
  for (auto [known, end] = transposes_.equal_range(x); known != end; ++known) {
    if ((*this)[known->second].as<ir::Transpose>()->order == order) return known->second;
  }
  const Value value = add(ir::Transpose{std::move(order)}, {x});
  if ((*this)[value].as<ir::Transpose>() != nullptr) transposes_.emplace(x, value);
  return value;
}

Value Rewriter::slice(Value x, int axis, ir::Slice::Axis range) {
  ir::Slice op;
  for (const ir::Dim& size : shape(x)) op.axes.push_back({0, size});
  if (op.axes[axis] == range) return x;
  op.axes[axis] = std::move(range);
  return add(std::move(op), {x});
}

Value Rewriter::defer(Value value) {
  const ir::Node& node = (*this)[value];
  std::vector<ir::Constant> operands;
  for (const Value input : node.inputs) operands.push_back(*(*this)[input].constant());
  const Value deferred = noted(builder_.constant(fold_later(node, std::move(operands))));
  facts_[deferred].recipe_steps = facts_[value].recipe_steps;
  return deferred;
}

Value Rewriter::copy(const ir::Node& node, std::vector<Value> inputs) {
  if (const ir::Constant* known = node.constant()) return noted(builder_.constant(*known));
  if (const auto* op = node.as<ir::Reshape>()) return reshape(inputs[0], op->shape);
  if (const auto* op = node.as<ir::Transpose>()) return transpose(inputs[0], op->order);
  return add(*node.op(), std::move(inputs));
}

Value Rewriter::visit(const ir::Node& node, const std::vector<Value>& inputs, int readers,
                      const std::vector<Rule>& rules) {
  const Value first_new = builder_.graph().size();
  Value value = copy(node, inputs);
  add_readers(value, readers);
  for (const Value input : inputs) add_readers(input, -1);

  for (const Rule& rule : rules) {
    // An older node has had its turn, and has readers that would not follow a change.
    if (value < first_new || (*this)[value].op() == nullptr) break;
    const auto better = rule(*this, value);
    if (!better) continue;
    add_readers(*better, readers);
    add_readers(value, -readers);
    value = *better;
  }
  return value;
}

// A node reads its inputs only while it has readers itself, so a count may ripple upstream.
void Rewriter::add_readers(Value value, int count) {
  std::vector<std::pair<Value, int>> changes{{value, count}};
  while (!changes.empty()) {
    const auto [changed, change] = changes.back();
    changes.pop_back();
    int& readers = facts_[changed].readers;
    const bool was_live = readers > 0;
    readers += change;
    if (was_live == (readers > 0)) continue;
    for (const Value input : (*this)[changed].inputs)
      changes.emplace_back(input, was_live ? -1 : 1);
  }
}

bool Rewriter::are_constants(const std::vector<Value>& values) const {
  return std::ranges::all_of(values, [&](Value value) { return is_constant(value); });
}

int Rewriter::count_recipe_steps(const ir::Node& node) const {
  if (node.constant() != nullptr) return 1;
  if (!are_constants(node.inputs) || !can_fold(node) ||
      !reference::is_quick(builder_.graph(), node))
    return 0;

  int steps = 1;
  int64_t elements_read = 0;
  for (const Value input : node.inputs) {
    steps += facts_[input].recipe_steps;
    elements_read = checked_add(elements_read, count_elements((*this)[input]));
  }
  // A broadcast is free at run time, and huge when it is written out.
  const bool blows_up = count_elements(node) > std::max(elements_read, kSmallElements);
  return blows_up || steps > kMaxRecipeSteps ? 0 : steps;
}

// Catches up with the nodes that the builder has added.
Value Rewriter::noted(Value value) {
  for (auto next = static_cast<Value>(facts_.size()); next < builder_.graph().size(); ++next) {
    facts_.push_back({.recipe_steps = count_recipe_steps((*this)[next])});
  }
  return value;
}

}  // namespace swath::passes
