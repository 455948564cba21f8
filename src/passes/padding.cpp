// Folds a Pad with zeros, or a crop of what padding added, into a window. A max pool takes no Pad:
// its own padding never wins, and the zeros may.

#include <algorithm>

#include "passes/axis_order.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

// A window that does the work of a Pad too, and the data that the Pad reads.
struct Widened {
  ir::Window window;
  Value data;
};

std::optional<Widened> absorb_pad(const Rewriter& graph, ir::Window window, Value padded,
                                  double zero = 0) {
  const auto pad = graph.producer<ir::Pad>(padded);
  if (!pad || pad->op.mode != ir::Pad::Mode::kConstant || pad->op.value != zero)
    return std::nullopt;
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

// The window that gives only the outputs in `kept` of its `outputs`, if less padding does that.
std::optional<ir::WindowAxis> crop_window(ir::WindowAxis axis, const ir::Dim& outputs,
                                          const ir::Slice::Axis& kept) {
  if (kept == ir::Slice::Axis{0, outputs}) return axis;
  if (kept.step != 1 || axis.padding != ir::Padding::kExplicit || axis.keeps_overhang) {
    return std::nullopt;
  }
  const auto drop = [&](const ir::Dim& count, int64_t& padding) {
    if (!count.is_number() || count.number() < 0 || count.number() > padding / axis.stride)
      return false;
    padding -= count.number() * axis.stride;
    return true;
  };
  if (!drop(kept.start, axis.pad_begin)) return std::nullopt;
  if (!drop(outputs - kept.start - kept.size, axis.pad_end)) return std::nullopt;
  // A slice may be empty, but a window must fit in its padded input.
  const bool fits = kept.size.is_number() ? kept.size.number() > 0
                                          : axis.pad_begin + axis.pad_end >= axis.span() - 1;
  if (!fits) return std::nullopt;
  return axis;
}

}  // namespace

// reshape(pad(x))  ->  pad(reshape(x)), if it only adds or removes axes of size one. The Pad then
// meets a 1-D convolution that the exporter wrote as a 2-D one.
std::optional<Value> reshape_before_pad(Rewriter& graph, Value value) {
  const auto reshape = graph.producer<ir::Reshape>(value);
  if (!reshape) return std::nullopt;
  auto pad = graph.sole_producer<ir::Pad>(reshape->inputs[0]);
  if (!pad) return std::nullopt;
  const ir::Dims padded = graph.shape(reshape->inputs[0]);
  const auto pieces = cut_into_pieces(padded, reshape->op.shape);
  if (!pieces) return std::nullopt;

  const ir::Dims unpadded = graph.shape(pad->inputs[0]);
  ir::Dims shape = reshape->op.shape;
  std::vector<ir::Pad::Axis> axes(shape.size());
  for (const Piece& piece : *pieces) {
    if (piece.size != padded[piece.from] || piece.size != shape[piece.to]) return std::nullopt;
    shape[piece.to] = unpadded[piece.from];
    axes[piece.to] = pad->op.axes[piece.from];
  }
  // An axis that the reshape removes may have been padded up to size one.
  if (ir::product(shape) != ir::product(unpadded)) return std::nullopt;
  pad->op.axes = std::move(axes);
  return graph.add_in_place_of(reshape->inputs[0], pad->op, {graph.reshape(pad->inputs[0], shape)});
}

// conv(x)[a:-b]  ->  conv(x) with less padding. PyTorch's causal convolutions pad both ends, and
// then cut one off.
std::optional<Value> fold_crop_into_conv(Rewriter& graph, Value value) {
  const auto slice = graph.producer<ir::Slice>(value);
  if (!slice) return std::nullopt;
  const Value whole = slice->inputs[0];
  auto conv = graph.sole_producer<ir::Conv>(whole);
  if (!conv || conv->op.transposed) return std::nullopt;
  // An operand of the epilogue would need cropping too.
  if (std::ssize(conv->inputs) > conv->op.first_operand()) return std::nullopt;

  const ir::Dims shape = graph.shape(whole);
  const std::vector<ir::Slice::Axis>& kept = slice->op.axes;
  if (kept.front() != ir::Slice::Axis{0, shape.front()}) return std::nullopt;
  if (kept.back() != ir::Slice::Axis{0, shape.back()}) return std::nullopt;
  for (std::size_t spatial = 0; spatial < conv->op.window.size(); ++spatial) {
    const auto axis = crop_window(conv->op.window[spatial], shape[spatial + 1], kept[spatial + 1]);
    if (!axis) return std::nullopt;
    conv->op.window[spatial] = *axis;
  }
  return graph.add_in_place_of(whole, conv->op, conv->inputs);
}

// conv(pad(x, 0))  ->  conv(x) with more padding.
std::optional<Value> fold_pad_into_conv(Rewriter& graph, Value value) {
  auto conv = graph.producer<ir::Conv>(value);
  if (!conv || conv->op.transposed) return std::nullopt;
  const auto zero =
      conv->op.is_integer ? sole_number(graph, conv->inputs[ir::Conv::kZeroPoints]) : 0;
  if (!zero || graph.dtype(value) == DType::kFloat64) return std::nullopt;
  const auto widened = absorb_pad(graph, conv->op.window, conv->inputs[ir::Conv::kData], *zero);
  if (!widened) return std::nullopt;
  conv->op.window = widened->window;
  conv->inputs[ir::Conv::kData] = widened->data;
  return graph.add(conv->op, conv->inputs);
}

// average(pad(x, 0))  ->  average(x) with more padding, all of which counts in the divisor.
std::optional<Value> fold_pad_into_average(Rewriter& graph, Value value) {
  using Kind = ir::Pool::Kind;
  const auto pool = graph.producer<ir::Pool>(value);
  if (!pool || pool->op.kind == Kind::kMax || pool->op.averaging) return std::nullopt;
  if (pool->op.kind == Kind::kAverage && !std::ranges::all_of(pool->op.window, is_unpadded)) {
    return std::nullopt;
  }
  const auto widened = absorb_pad(graph, pool->op.window, pool->inputs[0]);
  if (!widened) return std::nullopt;
  return graph.add(ir::Pool{Kind::kAverageWithPadding, widened->window}, {widened->data});
}

}  // namespace swath::passes
