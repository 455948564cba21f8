// Moves constant arithmetic into a convolution's weights and bias, where it costs nothing.
//
// The new weights are new values, so other readers of the old ones see no change.

#include <algorithm>
#include <cmath>

#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

using ir::Conv;

// Each step that folds from before a convolution takes a pass over its weights. Networks have a
// scale and a shift, or (x / 255 - mean) / deviation.
constexpr int kMaxStepsBefore = 3;

// x * terms or x + terms, with finite terms: one for each channel, or one for all.
struct AffineStep {
  Value x;
  bool scales;
  Tensor terms;
};

std::optional<AffineStep> match_affine_step(const Rewriter& graph, Value value) {
  const auto match = match_with_constant(graph, value);
  if (!match || match->elements.rank() == 0) return std::nullopt;
  const Function function = match->function;
  const bool scales = function == Function::kMultiply || function == Function::kDivide;
  const bool shifts = function == Function::kAdd || function == Function::kSubtract;
  const int64_t count = match->elements.size();
  if (!(scales || shifts) || count != match->elements.shape().back()) return std::nullopt;

  const auto as_term = [&](float element) {
    if (function == Function::kDivide) return 1 / element;
    return function == Function::kSubtract ? -element : element;
  };
  Tensor terms(DType::kFloat32, {count});
  const std::span<float> values = terms.values<float>();
  std::ranges::transform(match->elements.values<float>(), values.begin(), as_term);
  const auto is_finite = [](float term) { return std::isfinite(term); };
  if (count == 0 || !std::ranges::all_of(values, is_finite)) return std::nullopt;
  return AffineStep{match->x, scales, terms};
}

bool has_constant_float_weights(const Rewriter& graph, const Match<Conv>& conv) {
  const Value weights = conv.inputs[Conv::kWeights];
  return graph.dtype(weights) == DType::kFloat32 && graph.is_constant(weights) &&
         graph.is_constant(conv.inputs[Conv::kBias]);
}

// Multiplies each filter by its term. Successive scales share one pass over the weights.
Value scale_filters(Rewriter& graph, Value weights, const Tensor& terms) {
  Shape shape(graph.rank(weights), 1);
  shape[0] = terms.size();
  Value factors = graph.constant(terms.reshaped(shape));
  const auto earlier = match_with_constant(graph, weights);
  if (earlier && earlier->function == Function::kMultiply &&
      earlier->elements.size() <= graph.shape(weights)[0].number() &&
      earlier->elements.size() == earlier->elements.shape()[0]) {
    weights = earlier->x;
    factors = graph.apply(Function::kMultiply, factors, earlier->constant);
  }
  return graph.apply(Function::kMultiply, weights, factors);
}

// Multiplies each weight by the term of the input channel that it reads.
Value scale_input_channels(Rewriter& graph, Value weights, int64_t groups, const Tensor& terms) {
  const ir::Dims shape = graph.shape(weights);
  const ir::Dim taps = ir::product(std::span(shape).subspan(2));
  const Value grouped =
      graph.reshape(weights, {groups, floor_div(shape[0], groups), shape[1], taps});
  const int64_t term_groups = terms.size() == 1 ? 1 : groups;
  const Value factors =
      graph.constant(terms.reshaped({term_groups, 1, terms.size() / term_groups, 1}));
  return graph.reshape(graph.apply(Function::kMultiply, grouped, factors), shape);
}

Value sum_filters(Rewriter& graph, Value weights) {
  const ir::Dims shape = graph.shape(weights);
  const Value rows = graph.reshape(weights, {shape[0], ir::product(std::span(shape).subspan(1))});
  return graph.reshape(graph.add(ir::Reduce{ir::Reduce::Kind::kSum, {1}}, {rows}), {shape[0]});
}

}  // namespace

// matmul(x, m)  ->  conv(x, transpose(m), 0) with one tap, for a constant matrix m.
std::optional<Value> convolve_instead_of_matmul(Rewriter& graph, Value value) {
  const auto matmul = graph.producer<ir::MatMul>(value);
  if (!matmul || graph.dtype(value) != DType::kFloat32) return std::nullopt;
  const Value x = matmul->inputs[0];
  const Value right = matmul->inputs[1];
  if (graph.is_constant(x) || !graph.is_constant(right)) return std::nullopt;
  const ir::Dims shape = graph.shape(right);
  const std::size_t spatial_axes = shape.size() - 2;
  const int64_t channels = shape[spatial_axes].number();
  const int64_t filters = shape.back().number();
  if (channels == 0 || filters == 0) return std::nullopt;
  if (ir::product(std::span(shape).first(spatial_axes)) != 1) return std::nullopt;

  ir::Dims weights_shape{filters, channels};
  weights_shape.resize(shape.size(), 1);
  const Value matrix = graph.transpose(graph.reshape(right, {channels, filters}), {1, 0});
  const Value weights = graph.reshape(matrix, weights_shape);
  const Value bias = graph.constant(Tensor::from({filters}, std::vector<float>(filters)));
  return graph.add(Conv{.window = ir::Window(spatial_axes)}, {x, weights, bias});
}

// x * s + t  ->  conv(x, s, t), depthwise with one tap, for constants s and t per channel.
std::optional<Value> convolve_instead_of_affine(Rewriter& graph, Value value) {
  if (graph.dtype(value) != DType::kFloat32 || graph.rank(value) < 3) return std::nullopt;
  const auto shift = match_affine_step(graph, value);
  if (!shift || shift->scales || !graph.sole_producer<ir::Pointwise>(shift->x)) return std::nullopt;
  const auto scale = match_affine_step(graph, shift->x);
  if (!scale || !scale->scales) return std::nullopt;
  const int64_t channels = scale->terms.size();
  if (channels == 1 || shift->terms.size() != channels) return std::nullopt;

  Shape weights_shape(graph.rank(value), 1);
  weights_shape[0] = channels;
  return graph.add(Conv{.window = ir::Window(graph.rank(value) - 2), .groups = channels},
                   {scale->x, graph.constant(scale->terms.reshaped(weights_shape)),
                    graph.constant(shift->terms)});
}

// conv(x * s, w, b)  ->  conv(x, w * s, b)
// conv(x + t, w, b)  ->  conv(x, w, b + sum(w * t))
// for constants s and t per input channel. Every tap must read data: padding is not shifted.
std::optional<Value> fold_affine_before_conv(Rewriter& graph, Value value) {
  auto conv = graph.producer<Conv>(value);
  if (!conv || !has_constant_float_weights(graph, *conv)) return std::nullopt;
  if (conv->op.transposed || conv->op.gated) return std::nullopt;
  if (!std::ranges::all_of(conv->op.window, is_unpadded)) return std::nullopt;

  Value& data = conv->inputs[Conv::kData];
  Value& weights = conv->inputs[Conv::kWeights];
  Value& bias = conv->inputs[Conv::kBias];
  int steps = 0;
  for (; steps < kMaxStepsBefore && graph.sole_producer<ir::Pointwise>(data); ++steps) {
    const auto step = match_affine_step(graph, data);
    if (!step) break;
    const Value scaled = scale_input_channels(graph, weights, conv->op.groups, step->terms);
    if (step->scales) {
      weights = scaled;
    } else {
      bias = graph.apply(Function::kAdd, bias, sum_filters(graph, scaled));
    }
    data = step->x;
  }
  if (steps == 0) return std::nullopt;
  return graph.add(conv->op, conv->inputs);
}

// conv(x, w, b) * s  ->  conv(x, w * s, b * s)
// conv(x, w, b) + t  ->  conv(x, w, b + t)
// for constants s and t per output channel.
std::optional<Value> fold_affine_after_conv(Rewriter& graph, Value value) {
  const auto step = match_affine_step(graph, value);
  if (!step) return std::nullopt;
  auto conv = graph.sole_producer<Conv>(step->x);
  if (!conv || !conv->op.epilogue.empty()) return std::nullopt;
  if (!has_constant_float_weights(graph, *conv)) return std::nullopt;

  Value& weights = conv->inputs[Conv::kWeights];
  Value& bias = conv->inputs[Conv::kBias];
  if (step->scales) weights = scale_filters(graph, weights, step->terms);
  const Function function = step->scales ? Function::kMultiply : Function::kAdd;
  bias = graph.apply(function, bias, graph.constant(step->terms));
  return graph.add_in_place_of(step->x, conv->op, conv->inputs);
}

}  // namespace swath::passes
