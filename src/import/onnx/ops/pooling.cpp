// Pools over windows, and over all spatial axes at once.
#include <algorithm>
#include <array>

#include "import/onnx/operators.h"
#include "import/onnx/ops/window_attributes.h"

namespace swath::import::onnx {
namespace {

using enum Function;

// The position that each tap of each output reads, as [outputs, taps]. A tap in the padding stands
// for the nearest one inside, which changes neither the maximum nor where it is first found.
Operand tap_positions(ir::Builder& builder, const ir::WindowAxis& axis, int64_t size) {
  const Shape shape = {axis.output_size(size).number(), axis.taps};
  expect_small_table(checked_product(shape));
  const auto recipe = [=] {
    Tensor table(DType::kInt64, shape);
    auto next = table.values<int64_t>().begin();
    for (int64_t output = 0; output < shape[0]; ++output) {
      const Range inside = axis.taps_inside(output, {0, size});
      const int64_t start = axis.footprint({output, output + 1}).begin;
      for (int64_t tap = 0; tap < axis.taps; ++tap) {
        const int64_t nearest = std::min(std::max(tap, inside.begin), inside.end - 1);
        *next++ = inside.empty() ? 0 : start + nearest * axis.dilation;
      }
    }
    return table;
  };
  return {builder, builder.constant(ir::Constant(DType::kInt64, shape, recipe))};
}

// Where in all of `x` each window's first maximum lies, counted in row-major order. Narrowing one
// axis at a time, each keeps the least index among the taps that hold the maximum.
Operand indices_of_maxima(Operand x, const ir::Window& window) {
  Operand index = x.integer(0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    index = index * x.integer(x.size(axis)) + positions_along(x, axis);
  }
  const Operand past_end = x.integer(ir::product(x.shape()));
  for (int axis = 2; axis < x.rank(); ++axis) {
    const Operand taps = tap_positions(x.builder(), window[axis - 2], x.size(axis).number());
    const Operand values = x.gather(axis, taps);
    const Operand best = values.reduce(ir::Reduce::Kind::kMax, {axis + 1});
    const Operand candidates = (values < best).select(past_end, index.gather(axis, taps));
    index = candidates.reduce(ir::Reduce::Kind::kMin, {axis + 1}).squeeze({axis + 1});
    x = best.squeeze({axis + 1});
  }
  return index;
}

// Turns row-major indices into `x` into ones that count its spatial axes in the opposite order.
Operand to_column_major(const Operand& indices, const Operand& x) {
  Axes order = axis_range(0, x.rank());
  std::reverse(order.begin() + 2, order.end());
  ir::Dims reversed = x.shape();
  std::reverse(reversed.begin() + 2, reversed.end());
  const Operand all = positions(x.builder(), ir::product(reversed).number());
  return all.reshape(reversed).transpose(order).reshape(all.shape()).gather(0, indices);
}

Outputs max_pool(Node& node) {
  const Operand x = node.input(0);
  const ir::Window window = read_pool_window(node, node.input(0));
  const bool is_column_major = node.flag("storage_order");
  const Operand maxima = pool(x, ir::Pool::Kind::kMax, window);
  if (!node.is_read(1)) return {maxima};
  const Operand indices = indices_of_maxima(x, window);
  return {maxima, is_column_major ? to_column_major(indices, x) : indices};
}

Outputs average_pool(Node& node) { return {average_pool_of(node, node.input(0))}; }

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
  const ir::Window window = read_pool_window(node, node.input(0));
  const auto taps = static_cast<double>(checked_product(node.required<Shape>("kernel_shape")));
  return {lp_norm(node, [&](const Operand& x) {
    return pool(x, ir::Pool::Kind::kAverageWithPadding, window) * taps;
  })};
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

constexpr auto kPoolingOperators = std::to_array<Operator>({
    {"AveragePool", 1, average_pool},
    {"GlobalAveragePool", 1, global_pool<ir::Reduce::Kind::kMean>},
    {"GlobalLpPool", 2, global_lp_pool},
    {"GlobalMaxPool", 1, global_pool<ir::Reduce::Kind::kMax>},
    {"LpPool", 2, lp_pool},
    {"MaxPool", 1, max_pool},
});

}  // namespace

Family pooling_operators() { return kPoolingOperators; }

}  // namespace swath::import::onnx
