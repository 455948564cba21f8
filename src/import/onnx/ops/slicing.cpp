// Operators that take tensors apart, join them, or add a border.
#include <algorithm>
#include <array>

#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

// No axis is this long. Exporters write "to the end" as a number near the limits of int64.
constexpr int64_t kPastAnyAxis = int64_t{1} << 48;

// A negative index counts from the end.
ir::Dim from_start(const ir::Dim& index, const ir::Dim& size) {
  const ir::Dim is_negative = min(max(0 - index, 0), 1);
  return index + is_negative * size;
}

// Where a slice's start or end lies, kept between `low` and `high`.
ir::Dim slice_bound(const ir::Dim& index, const ir::Dim& size, const ir::Dim& low,
                    const ir::Dim& high) {
  if (index.is_number() && index.number() >= kPastAnyAxis) return high;
  if (index.is_number() && index.number() <= -kPastAnyAxis) return min(low, high);
  return min(max(from_start(index, size), low), high);
}

ir::Slice::Axis slice_axis(const ir::Dim& size, const ir::Dim& start, const ir::Dim& end,
                           int64_t step) {
  if (step == 0) throw malformed("a step is 0");
  step = std::clamp(step, -kPastAnyAxis, kPastAnyAxis);
  if (step > 0) {
    const ir::Dim first = slice_bound(start, size, 0, size);
    return {first, max(ceil_div(slice_bound(end, size, 0, size) - first, step), 0), step};
  }
  const ir::Dim first = slice_bound(start, size, 0, size - 1);
  const ir::Dim count = max(ceil_div(first - slice_bound(end, size, -1, size - 1), -step), 0);
  return {max(first, 0), count, step};
}

Outputs slice(Node& node) {
  Operand x = node.input(0);
  const auto starts = node.moved_list("starts", 1, 10);
  const auto ends = node.moved_list("ends", 2, 10);
  if (!starts || !ends) throw malformed("the starts or the ends are missing");
  const std::size_t count = starts->size();
  const Axes leading = axis_range(0, static_cast<int>(count));
  const Axes axes = resolve_axes(
      node.moved_list("axes", 3, 10).value_or(ir::Dims(leading.begin(), leading.end())), x.rank());
  const bool has_steps = node.opset() >= 10 && node.has_input(4);
  const Shape steps = has_steps ? node.known_integers(4) : Shape(count, 1);
  expect_length("ends", ends->size(), count);
  expect_length("axes", axes.size(), count);
  expect_length("steps", steps.size(), count);

  for (std::size_t i = 0; i < count; ++i) {
    x = x.slice(axes[i], slice_axis(x.size(axes[i]), (*starts)[i], (*ends)[i], steps[i]));
  }
  return {x};
}

// Equal parts, of which from opset 18 the last may be smaller.
ir::Dims even_parts(Node& node, const ir::Dim& size) {
  const int64_t count = node.output_count();
  const ir::Dim part = ceil_div(size, count);
  ir::Dims parts(count, part);
  if (node.opset() >= 18) parts.back() = size - part * (count - 1);
  return parts;
}

Outputs split(Node& node) {
  const Operand x = node.input(0);
  const int axis = resolve_axis(node.integer("axis", 0), x.rank());
  if (node.integer("num_outputs", node.output_count()) != node.output_count()) {
    throw malformed("num_outputs differs from the {} outputs", node.output_count());
  }
  ir::Dims parts = node.moved_list("split", 1, 13).value_or(ir::Dims{});
  if (parts.empty()) parts = even_parts(node, x.size(axis));
  expect_length("split", parts.size(), node.output_count());

  Outputs outputs;
  ir::Dim start = 0;
  for (const ir::Dim& part : parts) {
    outputs.push_back(x.slice(axis, {start, part}));
    start = start + part;
  }
  if (const ir::Dim rest = x.size(axis) - start; rest.is_number() && rest != 0) {
    throw malformed("the parts {} do not add up to axis {} of {}", parts, axis, x.shape());
  }
  return outputs;
}

Outputs gather(Node& node) {
  const Operand x = node.input(0);
  const Operand indices = node.input(1);
  const int axis = resolve_axis(node.integer("axis", 0), x.rank());
  const auto index = indices.rank() == 0 ? node.builder().dims_in(indices.value()) : std::nullopt;
  if (!index) return {x.gather(axis, indices)};
  return {x.slice(axis, {from_start(index->front(), x.size(axis)), 1}).squeeze({axis})};
}

// `indices` into `axis` of `x`, as int64 counted from its start. Looking them up among the axis's
// positions refuses any that are out of range, which in a flattened tensor would go unnoticed.
Operand checked_indices(const Operand& indices, const Operand& x, int axis) {
  return positions_along(x, axis).reshape({x.size(axis)}).gather(0, indices);
}

Outputs gather_elements(Node& node) {
  const Operand x = node.input(0);
  const Operand indices = node.input(1);
  const int along = resolve_axis(node.integer("axis", 0), x.rank());
  expect_length("the shape of the indices", indices.rank(), x.rank());
  Operand flat = x.integer(0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Operand position = axis == along ? indices : positions_along(indices, axis);
    flat = flat * x.integer(x.size(axis)) + checked_indices(position, x, axis);
  }
  return {x.reshape({ir::product(x.shape())}).gather(0, flat)};
}

Outputs gather_nd(Node& node) {
  const Operand x = node.input(0);
  const Operand indices = node.input_with_rank(1, 1);
  const int last = indices.rank() - 1;
  const int batch_axes = resolve_axis(node.integer("batch_dims", 0), indices.rank());
  const ir::Dim depth = indices.size(last);
  if (!depth.is_number()) throw unsupported("indices whose length varies are not supported");
  if (depth == 0 || depth.number() > x.rank() - batch_axes) {
    throw malformed("the indices {} do not suit the data {}", indices.shape(), x.shape());
  }
  const int indexed_axes = batch_axes + static_cast<int>(depth.number());
  Operand flat = x.integer(0);
  for (int axis = 0; axis < indexed_axes; ++axis) {
    const Operand position = axis < batch_axes ? positions_along(indices, axis)
                                               : indices.slice(last, {axis - batch_axes, 1});
    flat = flat * x.integer(x.size(axis)) + checked_indices(position, x, axis);
  }
  ir::Dims rows = sizes_between(x.shape(), indexed_axes, x.rank());
  rows.insert(rows.begin(), ir::product(sizes_between(x.shape(), 0, indexed_axes)));
  return {x.reshape(rows).gather(0, flat.squeeze({flat.rank() - 1}))};
}

Outputs concat(Node& node) {
  const std::vector<Operand> inputs = node.inputs();
  const int axis = resolve_axis(node.required<int64_t>("axis"), inputs.front().rank());
  return {inputs.front().then(ir::Concat{axis}, {inputs.begin() + 1, inputs.end()})};
}

double read_pad_value(Node& node) {
  if (node.opset() < 11) return node.real("value", 0);
  return node.has_input(2) ? node.known_number(2) : 0;
}

Outputs pad(Node& node) {
  using Mode = ir::Pad::Mode;
  Operand x = node.input(0);
  const auto pads = node.moved_list("pads", 1, 11);
  if (!pads) throw malformed("the pads are missing");
  const bool has_axes = node.opset() >= 18 && node.has_input(3);
  const Axes axes =
      has_axes ? resolve_axes(node.known_sizes(3), x.rank()) : axis_range(0, x.rank());
  expect_length("pads", pads->size(), 2 * axes.size());

  ir::Pad op{.axes = std::vector<ir::Pad::Axis>(x.rank()),
             .mode = node.choice<Mode>("mode", {{"constant", Mode::kConstant},
                                                {"edge", Mode::kEdge},
                                                {"reflect", Mode::kReflect},
                                                {"wrap", Mode::kWrap}}),
             .value = read_pad_value(node)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    // A negative pad crops, and does so before the border is made.
    const ir::Dim& begin = (*pads)[i];
    const ir::Dim& end = (*pads)[axes.size() + i];
    x = x.slice(axes[i], {0 - min(begin, 0), x.size(axes[i]) + min(begin, 0) + min(end, 0)});
    op.axes[axes[i]] = {max(begin, 0), max(end, 0)};
  }
  return {x.then(std::move(op))};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"Concat", 4, concat},
    {"Gather", 1, gather},
    {"GatherElements", 11, gather_elements},
    {"GatherND", 11, gather_nd},
    {"Pad", 2, pad},
    {"Slice", 1, slice},
    {"Split", 2, split},
});

}  // namespace

Family slicing_operators() { return kOperators; }

}  // namespace swath::import::onnx
