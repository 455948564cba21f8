// Undoes splits and joins that stand between a convolution and its activation, so that the two can
// fuse.

#include <algorithm>

#include "passes/axis_order.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

using ir::Conv;
using Span = ir::Slice::Axis;

// Detection heads join, reshape and join again. The bound keeps a hostile file off the stack.
constexpr int kMaxJoins = 4;

bool is_activation(const ir::Node& node) {
  return node.as<ir::Pointwise>() != nullptr && node.inputs.size() == 1;
}

// For each value, whether only slices read it, and one of those feeds an activation.
std::vector<bool> find_splits(const ir::Graph& graph) {
  const std::vector<int> readers = graph.count_live_readers();
  std::vector<int> slices(graph.size());
  std::vector<bool> is_split(graph.size());
  for (Value value = 0; value < graph.size(); ++value) {
    const ir::Node& node = graph[value];
    if (readers[value] == 0) continue;
    if (node.as<ir::Slice>() != nullptr) ++slices[node.inputs[0]];
    if (is_activation(node) && graph[node.inputs[0]].as<ir::Slice>() != nullptr) {
      is_split[graph[node.inputs[0]].inputs[0]] = true;
    }
  }
  for (Value value = 0; value < graph.size(); ++value) {
    if (slices[value] != readers[value]) is_split[value] = false;
  }
  return is_split;
}

// conv(x, w, b)[a:b]  ->  conv(x, w[a:b], b[a:b])
std::optional<Value> some_filters(Rewriter& graph, Value value, const Span& span) {
  auto conv = graph.producer<Conv>(value);
  if (!conv || conv->op.groups != 1 || !conv->op.epilogue.empty()) return std::nullopt;
  if (graph.dtype(value) != DType::kFloat32) return std::nullopt;
  for (const int role : {Conv::kWeights, Conv::kBias}) {
    conv->inputs[role] = graph.slice(conv->inputs[role], 0, span);
  }
  return graph.add_in_place_of(value, conv->op, conv->inputs);
}

// This span of `value`, if that is what some part of a concatenation holds.
std::optional<Value> joined_part(Rewriter& graph, Value value, int axis, const Span& span,
                                 int views) {
  if (views == 0) return std::nullopt;
  if (auto reshape = graph.producer<ir::Reshape>(value)) {
    const ir::Dims from = graph.shape(reshape->inputs[0]);
    ir::Dims& to = reshape->op.shape;
    for (const Piece& piece : cut_into_pieces(from, to).value_or(std::vector<Piece>())) {
      if (piece.to != axis || piece.size != to[axis] || piece.size != from[piece.from]) continue;
      const auto part = joined_part(graph, reshape->inputs[0], piece.from, span, views - 1);
      to[axis] = span.size;
      return part ? std::optional(graph.reshape(*part, to)) : std::nullopt;
    }
  }
  auto concat = graph.producer<ir::Concat>(value);
  if (!concat) return std::nullopt;
  ir::Dim start = 0;
  for (Value& input : concat->inputs) {
    if (concat->op.axis == axis) {
      if (span == Span{start, graph.shape(input)[axis]}) return input;
      start = start + graph.shape(input)[axis];
    } else if (const auto part = joined_part(graph, input, axis, span, views - 1)) {
      input = *part;
    } else {
      return std::nullopt;
    }
  }
  if (concat->op.axis == axis) return std::nullopt;
  return graph.add_in_place_of(value, concat->op, concat->inputs);
}

// step(value), if convolutions compute all of `value` and nothing else reads them.
std::optional<Value> in_epilogues(Rewriter& graph, Value value, const ir::Pointwise& step,
                                  int views) {
  if (graph.sole_producer<Conv>(value)) return fuse_epilogue(graph, graph.add(step, {value}));
  const bool is_view =
      graph.sole_producer<ir::Reshape>(value) || graph.sole_producer<ir::Concat>(value);
  if (views == 0 || !is_view) return std::nullopt;
  std::vector<Value> inputs = graph[value].inputs;
  for (Value& input : inputs) {
    const auto fused = in_epilogues(graph, input, step, views - 1);
    if (!fused) return std::nullopt;
    input = *fused;
  }
  return graph.add_in_place_of(value, *graph[value].op(), inputs);
}

}  // namespace

// A slice of a tensor that is only split is computed by itself.
Rule split_at_source(const ir::Graph& source) {
  return [&source, is_split = find_splits(source)](Rewriter& graph,
                                                   Value value) -> std::optional<Value> {
    const auto slice = graph.producer<ir::Slice>(value);
    if (!slice || !is_split[source[graph.source_value()].inputs[0]]) return std::nullopt;
    const Value whole = slice->inputs[0];
    const std::optional<int> axis = sliced_axis(slice->op, graph.shape(whole));
    if (!axis) return std::nullopt;
    const Span& span = slice->op.axes[*axis];
    if (const auto part = joined_part(graph, whole, *axis, span, kMaxJoins)) return part;
    return *axis == graph.rank(value) - 1 ? some_filters(graph, whole, span) : std::nullopt;
  };
}

// f(concat(conv(x), conv(y)))  ->  concat(f(conv(x)), f(conv(y))), through any reshapes.
std::optional<Value> activate_before_joining(Rewriter& graph, Value value) {
  if (!is_activation(graph[value])) return std::nullopt;
  const auto step = *graph.producer<ir::Pointwise>(value);
  return in_epilogues(graph, step.inputs[0], step.op, kMaxJoins);
}

}  // namespace swath::passes
