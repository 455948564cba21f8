// Operators that take tensors apart, join them, or add a border.
#include <algorithm>
#include <array>

#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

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

  return import::split(x, axis, parts);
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
    const ir::Dim& begin = (*pads)[i];
    const ir::Dim& end = (*pads)[axes.size() + i];
    // A negative pad crops, and does so before the border is made. What it takes beyond the whole
    // axis comes off a constant border at the other end.
    const ir::Dim kept = x.size(axes[i]) + min(begin, 0) + min(end, 0);
    const ir::Dim excess = op.mode == Mode::kConstant && kept.is_number() ? min(kept, 0) : 0;
    x = x.slice(axes[i], {0 - min(begin, 0), kept - excess});
    const ir::Dim before = max(begin + excess, 0);
    op.axes[axes[i]] = {before, max(begin, 0) + max(end, 0) + excess - before};
  }
  return {x.then(std::move(op))};
}

constexpr auto kSlicingOperators = std::to_array<Operator>({
    {"Concat", 4, concat},
    {"Pad", 2, pad},
    {"Slice", 1, slice},
    {"Split", 2, split},
});

}  // namespace

Family slicing_operators() { return kSlicingOperators; }

}  // namespace swath::import::onnx
