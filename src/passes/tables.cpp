// A byte has 256 values, so whatever is computed from one byte and some constants is a table.

#include <numeric>
#include <ranges>

#include "ir/elements.h"
#include "passes/folding.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

// A spelled-out GELU takes eight operations. The bound keeps the search short.
constexpr int kMaxOperations = 24;

bool is_elementwise(const ir::Node& node) {
  return node.as<ir::Pointwise>() || node.as<ir::Quantize>() || node.as<ir::Dequantize>() ||
         node.as<ir::Lookup>() || node.as<ir::Combine>();
}

// Evaluates operations on every value that their one source can have.
class Tabulator {
 public:
  explicit Tabulator(const Rewriter& graph) : graph_(graph) {}

  std::optional<Value> source() const { return source_; }

  std::optional<Tensor> compute(Value value) {
    const ir::Node& node = graph_[value];
    if (!is_elementwise(node) || ++operations_ > kMaxOperations) return std::nullopt;
    // Dividing integers could fail on a value that never comes.
    if (node.as<ir::Pointwise>() && !is_float(node.type.dtype)) return std::nullopt;
    std::vector<Tensor> operands;
    for (const Value input : node.inputs) {
      const auto operand = read(input);
      if (!operand) return std::nullopt;
      operands.push_back(*operand);
    }
    return fold(*node.op(), operands);
  }

 private:
  std::optional<Tensor> read(Value value) {
    const ir::Node& node = graph_[value];
    if (graph_.is_constant(value)) {
      if (ir::product(node.type.shape) != 1) return std::nullopt;
      if (node.as<ir::Reshape>()) return read(node.inputs[0]);
      return node.constant() ? node.constant()->tensor().reshaped({1}) : compute(value);
    }
    if (!ir::is_byte(node.type.dtype) || node.as<ir::Lookup>()) return compute(value);
    if (source_.value_or(value) != value) return std::nullopt;
    source_ = value;
    Tensor all(node.type.dtype, {ir::kByteValues.size()});
    auto* const bits = static_cast<std::uint8_t*>(all.data());
    std::iota(bits, bits + all.size(), 0);
    return all;
  }

  const Rewriter& graph_;
  std::optional<Value> source_;
  int operations_ = 0;
};

}  // namespace

// f(x)  ->  lookup(x), from bytes to bytes.
std::optional<Value> tabulate(Rewriter& graph, Value value) {
  ir::Lookup op{graph.dtype(value)};
  if (!ir::is_byte(op.to)) return std::nullopt;
  Tabulator tabulator(graph);
  const std::optional<Tensor> results = tabulator.compute(value);
  const std::optional<Value> x = tabulator.source();
  if (!results || !x) return std::nullopt;
  std::copy_n(static_cast<const std::uint8_t*>(results->data()), op.table.size(), op.table.begin());
  const bool changes_nothing =
      graph.dtype(*x) == op.to && std::ranges::equal(op.table, std::views::iota(0, 256));
  return changes_nothing ? *x : graph.add(op, {*x});
}

}  // namespace swath::passes
