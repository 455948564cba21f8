// An average mixes pixels, and a pointwise convolution mixes channels. Both are linear, so they
// commute, and the one that shrinks the tensor should go first.

#include <algorithm>

#include "ir/elements.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

using ir::Conv;

bool mixes_channels_only(const Conv& conv) {
  return !conv.transposed && std::ranges::all_of(conv.window, &ir::WindowAxis::is_pointwise);
}

bool has_stride(const ir::Window& window) {
  return std::ranges::any_of(window, [](const ir::WindowAxis& axis) { return axis.stride > 1; });
}

}  // namespace

// epilogue(conv(average(x), w) + b)  ->  epilogue(average(conv(x, w)) + b), as in Inception.
// The average becomes a depthwise convolution. It adds the bias, which padding would thin out.
std::optional<Value> narrow_before_averaging(Rewriter& graph, Value value) {
  const auto conv = graph.producer<Conv>(value);
  if (!conv || !mixes_channels_only(conv->op) || conv->op.gated) return std::nullopt;
  const auto pool = graph.sole_producer<ir::Pool>(conv->inputs[Conv::kData]);
  if (!pool || pool->op.kind != ir::Pool::Kind::kAverageWithPadding) return std::nullopt;
  if (has_stride(pool->op.window) || graph.dtype(value) != DType::kFloat32) return std::nullopt;
  const Value weights = conv->inputs[Conv::kWeights];
  const Value bias = conv->inputs[Conv::kBias];
  if (!graph.is_constant(weights) || !graph.small_constant(bias)) return std::nullopt;
  const int64_t filters = graph.shape(weights)[0].number();
  if (filters >= graph.shape(weights)[1].number() * conv->op.groups) return std::nullopt;

  const Value zeros = graph.constant(Tensor::from({filters}, std::vector<float>(filters)));
  const Value narrow =
      graph.add(Conv{conv->op.window, conv->op.groups}, {pool->inputs[0], weights, zeros});
  Shape shape{filters, 1};
  for (const ir::WindowAxis& axis : pool->op.window) shape.push_back(axis.taps);
  const double share = static_cast<double>(filters) / static_cast<double>(checked_product(shape));
  std::vector<Value> inputs = conv->inputs;
  inputs[Conv::kData] = narrow;
  inputs[Conv::kWeights] = graph.constant(ir::filled(DType::kFloat32, shape, share));
  const Conv average{.window = pool->op.window, .groups = filters, .epilogue = conv->op.epilogue};
  return graph.add_in_place_of(conv->inputs[Conv::kData], average, inputs);
}

// average(conv(x, w) + b)  ->  conv(average(x), w) + b, for an average with a stride and without
// padding, as in DenseNet. The convolution is left with a fraction of the pixels.
std::optional<Value> average_before_mixing(Rewriter& graph, Value value) {
  const auto pool = graph.producer<ir::Pool>(value);
  if (!pool || pool->op.kind == ir::Pool::Kind::kMax) return std::nullopt;
  const ir::Window& window = pool->op.window;
  if (!has_stride(window) || !std::ranges::all_of(window, is_unpadded)) return std::nullopt;
  auto conv = graph.sole_producer<Conv>(pool->inputs[0]);
  if (!conv || !mixes_channels_only(conv->op) || !conv->op.epilogue.empty()) return std::nullopt;
  if (graph.dtype(value) != DType::kFloat32) return std::nullopt;

  Value& data = conv->inputs[Conv::kData];
  data = graph.add(pool->op, {data});
  return graph.add_in_place_of(pool->inputs[0], conv->op, conv->inputs);
}

// reduce(x, rows and more)  ->  reduce(reduce(x, more), rows), so that x need never be whole.
std::optional<Value> reduce_rows_first(Rewriter& graph, Value value) {
  auto reduce = graph.producer<ir::Reduce>(value);
  if (!reduce || graph.dtype(value) != DType::kFloat32) return std::nullopt;
  std::vector<int>& axes = reduce->op.axes;
  if (axes.size() < 2 || axes.front() != 1) return std::nullopt;
  axes.erase(axes.begin());
  return graph.add(ir::Reduce{reduce->op.kind, {1}}, {graph.add(reduce->op, reduce->inputs)});
}

}  // namespace swath::passes
