// Pools over windows, and over all spatial axes at once.
#include <array>

#include "import/onnx/operators.h"
#include "import/onnx/ops/window_attributes.h"

namespace swath::import::onnx {
namespace {

using enum Function;
using Kind = ir::Pool::Kind;

ir::Window read_pool_window(Node& node) {
  const Operand x = node.input_with_rank(0, 3);
  const Shape taps = node.required<Shape>("kernel_shape");
  expect_length("kernel_shape", taps.size(), x.rank() - 2);
  return with_padding_resolved(read_window(node, taps, /*is_pool=*/true), x);
}

Operand pool(const Operand& x, Kind kind, ir::Window window) {
  return x.to_channels_last().then(ir::Pool{kind, std::move(window)}).to_channels_first();
}

Outputs max_pool(Node& node) {
  if (node.is_read(1)) throw unsupported("the output Indices is not supported");
  node.allow("storage_order");
  return {pool(node.input(0), Kind::kMax, read_pool_window(node))};
}

Outputs average_pool(Node& node) {
  const Kind kind = node.flag("count_include_pad") ? Kind::kAverageWithPadding : Kind::kAverage;
  return {pool(node.input(0), kind, read_pool_window(node))};
}

// (sum |x|^p)^(1/p), over whatever `sum` adds up.
template <typename Sum>
Operand lp_norm(Node& node, const Sum& sum) {
  const Operand x = node.input(0);
  const auto p = static_cast<double>(node.positive("p", 2));
  return sum(x.apply(kAbs).apply(kPower, x.scalar(p))).apply(kPower, x.scalar(1 / p));
}

Outputs lp_pool(Node& node) {
  // An overhang would change the divisor that turns the mean back into a sum.
  if (node.flag("ceil_mode")) throw unsupported("ceil_mode is not supported");
  const ir::Window window = read_pool_window(node);
  const auto taps = static_cast<double>(checked_product(node.required<Shape>("kernel_shape")));
  return {lp_norm(
      node, [&](const Operand& x) { return pool(x, Kind::kAverageWithPadding, window) * taps; })};
}

Axes spatial_axes(Node& node) { return axis_range(2, node.input_with_rank(0, 2).rank()); }

template <ir::Reduce::Kind kKind>
Outputs global_pool(Node& node) {
  return {node.input(0).reduce(kKind, spatial_axes(node))};
}

Outputs global_lp_pool(Node& node) {
  return {lp_norm(node, [&](const Operand& x) {
    return x.reduce(ir::Reduce::Kind::kSum, spatial_axes(node));
  })};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"AveragePool", 1, average_pool},
    {"GlobalAveragePool", 1, global_pool<ir::Reduce::Kind::kMean>},
    {"GlobalLpPool", 2, global_lp_pool},
    {"GlobalMaxPool", 1, global_pool<ir::Reduce::Kind::kMax>},
    {"LpPool", 2, lp_pool},
    {"MaxPool", 1, max_pool},
});

}  // namespace

Family pooling_operators() { return kOperators; }

}  // namespace swath::import::onnx
