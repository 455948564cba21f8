// Brings layer and group normalisation, as exporters write them, to one Normalize.

#include <algorithm>

#include "passes/axis_order.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

std::optional<Match<ir::Reduce>> match_mean(const Rewriter& graph, Value value) {
  auto reduce = graph.producer<ir::Reduce>(value);
  if (!reduce || reduce->op.kind != ir::Reduce::Kind::kMean) return std::nullopt;
  return reduce;
}

}  // namespace

// d / sqrt(mean(d * d) + epsilon)  ->  normalize(x), where d = x - mean(x).
std::optional<Value> recognize_normalize(Rewriter& graph, Value value) {
  const auto divide = match_function(graph, value, Function::kDivide);
  if (!divide) return std::nullopt;
  const Value deviation = divide->inputs[0];
  const auto subtract = match_function(graph, deviation, Function::kSubtract);
  const auto root = match_function(graph, divide->inputs[1], Function::kSqrt);
  if (!subtract || !root) return std::nullopt;

  const Value x = subtract->inputs[0];
  const auto mean = match_mean(graph, subtract->inputs[1]);
  const auto epsilon = match_with_number(graph, root->inputs[0], Function::kAdd);
  if (!mean || mean->inputs[0] != x || !epsilon) return std::nullopt;

  const auto variance = match_mean(graph, epsilon->x);
  if (!variance || variance->op.axes != mean->op.axes) return std::nullopt;
  const auto square = match_function(graph, variance->inputs[0], Function::kMultiply);
  if (!square || square->inputs != std::vector{deviation, deviation}) return std::nullopt;
  return graph.add(ir::Normalize{mean->op.axes, epsilon->number}, {x});
}

// normalize(reshape(x))  ->  reshape(normalize(x cut into the reshape's pieces))
// Group norm joins channels with pixels, which no channels-last tensor can do without a copy.
std::optional<Value> normalize_before_reshape(Rewriter& graph, Value value) {
  const auto normalize = graph.producer<ir::Normalize>(value);
  if (!normalize) return std::nullopt;
  const auto reshape = graph.sole_producer<ir::Reshape>(normalize->inputs[0]);
  if (!reshape) return std::nullopt;
  const Value x = reshape->inputs[0];
  const auto pieces = cut_into_pieces(graph.shape(x), reshape->op.shape);
  if (!pieces) return std::nullopt;

  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(*pieces); ++axis) {
    if (std::ranges::binary_search(normalize->op.axes, (*pieces)[axis].to)) axes.push_back(axis);
  }
  if (axes.size() <= normalize->op.axes.size()) return std::nullopt;
  const Value cut = graph.reshape(x, sizes_of(*pieces));
  const Value normalized = graph.add(ir::Normalize{axes, normalize->op.epsilon}, {cut});
  return graph.reshape(normalized, reshape->op.shape);
}

// x * s + t  ->  multiply_add(x, s, t), in one pass, for constants s and t of one shape.
std::optional<Value> scale_and_shift_at_once(Rewriter& graph, Value value) {
  const auto shift = match_with_constant(graph, value);
  if (!shift || shift->function != Function::kAdd || !graph.sole_producer<ir::Pointwise>(shift->x))
    return std::nullopt;
  const auto scale = match_with_constant(graph, shift->x);
  if (!scale || scale->function != Function::kMultiply ||
      scale->elements.shape() != shift->elements.shape())
    return std::nullopt;
  return graph.add(ir::Pointwise{Function::kMultiplyAdd},
                   {scale->x, scale->constant, shift->constant});
}

}  // namespace swath::passes
