// Lets a convolution do its neighbours' work as it loads its data and stores its results.

#include <algorithm>

#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

using ir::Conv;

// Whether `gate` is [batch or 1, 1..., channels] for this data.
bool is_gate_shape(const ir::Dims& gate, const ir::Dims& data) {
  const auto is_one = [](const ir::Dim& size) { return size == 1; };
  return (gate.front() == data.front() || is_one(gate.front())) && gate.back() == data.back() &&
         std::all_of(gate.begin() + 1, gate.end() - 1, is_one);
}

bool fits_epilogue(Function function) {
  if (operand_count(function) == 1) return function <= Function::kGelu;
  return is_commutative(function) || function == Function::kSubtract ||
         function == Function::kDivide || function == Function::kPrelu;
}

}  // namespace

// conv(x * g)  ->  conv(x, gate = g), for a g per image and channel that is computed at run time.
std::optional<Value> fuse_gate(Rewriter& graph, Value value) {
  auto conv = graph.producer<Conv>(value);
  if (!conv || conv->op.transposed || conv->op.gated) return std::nullopt;
  const Value product = conv->inputs[Conv::kData];
  if (graph.dtype(product) != DType::kFloat32) return std::nullopt;
  const auto multiply = graph.sole_producer<ir::Pointwise>(product);
  if (!multiply || multiply->op.function != Function::kMultiply) return std::nullopt;

  const ir::Dims shape = graph.shape(product);
  for (const int side : {0, 1}) {
    const Value x = multiply->inputs[side];
    const Value gate = multiply->inputs[1 - side];
    if (graph.shape(x) != shape || graph.is_constant(gate)) continue;
    if (!is_gate_shape(graph.shape(gate), shape)) continue;
    conv->op.gated = true;
    conv->inputs[Conv::kData] = x;
    conv->inputs.insert(conv->inputs.begin() + Conv::kGate, gate);
    return graph.add(conv->op, conv->inputs);
  }
  return std::nullopt;
}

// f(conv(x), y)  ->  conv(x, y) with f at the end of its epilogue, unless y widens the result.
std::optional<Value> fuse_epilogue(Rewriter& graph, Value value) {
  auto step = graph.producer<ir::Pointwise>(value);
  if (!step || !fits_epilogue(step->op.function)) return std::nullopt;
  if (graph.dtype(value) != DType::kFloat32) return std::nullopt;

  const auto can_take_step = [&](Value operand) {
    return graph[operand].type == graph[value].type && graph.sole_producer<Conv>(operand);
  };
  std::vector<Value>& operands = step->inputs;
  // Of two convolutions the later one takes it, so that neither moves past the other.
  if (is_commutative(step->op.function) && can_take_step(operands[1]) &&
      (operands[1] > operands[0] || !can_take_step(operands[0]))) {
    std::swap(operands[0], operands[1]);
  }
  if (!can_take_step(operands[0])) return std::nullopt;

  auto conv = *graph.producer<Conv>(operands[0]);
  conv.op.epilogue.push_back(step->op);
  conv.inputs.insert(conv.inputs.end(), operands.begin() + 1, operands.end());
  return graph.add_in_place_of(operands[0], conv.op, conv.inputs);
}

}  // namespace swath::passes
