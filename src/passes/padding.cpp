// Folds a Pad with zeros into the window that slides over it. A max pool has no such rule: its own
// padding never wins, and the zeros may.

#include <algorithm>

#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

// A window that does the work of a Pad too, and the data that the Pad reads.
struct Widened {
  ir::Window window;
  Value data;
};

std::optional<Widened> absorb_pad(const Rewriter& graph, ir::Window window, Value padded) {
  const auto pad = graph.sole_producer<ir::Pad>(padded);
  if (!pad || pad->op.mode != ir::Pad::Mode::kConstant || pad->op.value != 0) return std::nullopt;
  const std::vector<ir::Pad::Axis>& axes = pad->op.axes;
  const auto is_none = [](const ir::Pad::Axis& axis) { return axis == ir::Pad::Axis{0, 0}; };
  if (!is_none(axes.front()) || !is_none(axes.back())) return std::nullopt;

  for (std::size_t spatial = 0; spatial < window.size(); ++spatial) {
    if (is_none(axes[spatial + 1])) continue;
    const auto& [begin, end] = axes[spatial + 1];
    ir::WindowAxis& axis = window[spatial];
    if (!begin.is_number() || !end.is_number()) return std::nullopt;
    // Both of these depend on where the input ends, which is about to change.
    if (axis.padding != ir::Padding::kExplicit || axis.keeps_overhang) return std::nullopt;
    axis.pad_begin = checked_add(axis.pad_begin, begin.number());
    axis.pad_end = checked_add(axis.pad_end, end.number());
  }
  return Widened{std::move(window), pad->inputs[0]};
}

}  // namespace

// conv(pad(x, 0))  ->  conv(x) with more padding.
std::optional<Value> fold_pad_into_conv(Rewriter& graph, Value value) {
  auto conv = graph.producer<ir::Conv>(value);
  if (!conv || conv->op.transposed || graph.dtype(value) != DType::kFloat32) return std::nullopt;
  const auto widened = absorb_pad(graph, conv->op.window, conv->inputs[ir::Conv::kData]);
  if (!widened) return std::nullopt;
  conv->op.window = widened->window;
  conv->inputs[ir::Conv::kData] = widened->data;
  return graph.add(conv->op, conv->inputs);
}

// average(pad(x, 0))  ->  average(x) with more padding, all of which counts in the divisor.
std::optional<Value> fold_pad_into_average(Rewriter& graph, Value value) {
  using Kind = ir::Pool::Kind;
  const auto pool = graph.producer<ir::Pool>(value);
  if (!pool || pool->op.kind == Kind::kMax) return std::nullopt;
  if (pool->op.kind == Kind::kAverage && !std::ranges::all_of(pool->op.window, is_unpadded)) {
    return std::nullopt;
  }
  const auto widened = absorb_pad(graph, pool->op.window, pool->inputs[0]);
  if (!widened) return std::nullopt;
  return graph.add(ir::Pool{Kind::kAverageWithPadding, widened->window}, {widened->data});
}

}  // namespace swath::passes
