// The ways into and out of integers, and ONNX Runtime's operators that are a float one between two
// of those. A pass turns these into integer operations, as it does for any such graph.
#include "import/onnx/ops/quantization.h"

#include "base/errors.h"
#include "import/known_values.h"
#include "import/onnx/operators.h"
#include "import/onnx/ops/window_attributes.h"
#include "import/quantized.h"

namespace swath::import::onnx {
namespace {

using enum Function;
using Kind = ir::Reduce::Kind;

Operand for_all_of(const Operand& x, const Operand& parameter) {
  return parameter.reshape(ir::Dims(x.rank(), 1));
}

// Lines a scale or a zero point up with `x`: one for all, one for each index of an axis, or one for
// each block along it.
Operand spread(Node& node, const Operand& x, const Operand& parameter) {
  const int64_t given_axis = node.integer("axis", 1);
  const int64_t block = node.integer("block_size", 0);
  if (ir::product(parameter.shape()) == 1) return for_all_of(x, parameter);
  const int axis = resolve_axis(given_axis, x.rank());
  if (block > 0) {
    expect_length("the shape of a blocked scale", parameter.rank(), x.rank());
    return parameter.gather(axis,
                            positions_along(x, axis).reshape({x.size(axis)}) / x.integer(block));
  }
  ir::Dims shape(x.rank(), 1);
  shape[axis] = ir::product(parameter.shape());
  return parameter.reshape(shape);
}

DType typed(Node& node, std::string_view attribute, DType fallback) {
  const int64_t code = node.integer(attribute, 0);
  return code != 0 ? element_type(code) : fallback;
}

Outputs quantize_linear(Node& node) {
  node.allow("saturate");  // It concerns only 8-bit floats.
  const DType precision = typed(node, "precision", node.input(1).dtype());
  const Operand x = node.input(0).cast(precision);
  const Operand zero_point = zero_point_of(node, 2, typed(node, "output_dtype", DType::kUInt8));
  return {x.then(ir::Quantize{},
                 {spread(node, x, node.input(1).cast(precision)), spread(node, x, zero_point)})};
}

Outputs dequantize_linear(Node& node) {
  const Operand x = node.input(0);
  const Operand scale = node.input(1).cast(typed(node, "output_dtype", node.input(1).dtype()));
  return {x.then(ir::Dequantize{},
                 {spread(node, x, scale), spread(node, x, zero_point_of(node, 2, x.dtype()))})};
}

Outputs dynamic_quantize_linear(Node& node) {
  const Operand x = node.input(0);
  const Operand least = x.reduce(Kind::kMin, axis_range(0, x.rank())).apply(kMinimum, x.scalar(0));
  const Operand range =
      x.reduce(Kind::kMax, axis_range(0, x.rank())).apply(kMaximum, x.scalar(0)) - least;
  // The second term is one for an empty range, and otherwise zero.
  const Operand scale = range / 255 + (range * 0x1p126).apply(kHardSigmoid, -1, 1);
  const Operand zero_point = quantize(least.apply(kNegate) / scale, 1, 0, /*ties_away=*/false);
  return {x.then(ir::Quantize{}, {scale, zero_point}), scale.reshape({}), zero_point.reshape({})};
}

// For inputs that go in threes: a tensor, its scale and its zero point.
Operand real_input(Node& node, int index) {
  return dequantized(node, node.input(index), index + 1);
}

template <Operand (*kCompute)(Node&, const Operand&)>
Outputs linear_unary(Node& node) {
  return {quantized(node, kCompute(node, real_input(node, 0)), 3, node.input(0).dtype())};
}

Operand sigmoid(Node& /*node*/, const Operand& x) { return x.apply(kSigmoid); }
Operand leaky_relu(Node& node, const Operand& x) {
  return x.apply(kLeakyRelu, node.real("alpha", 0.01F));
}

Operand softmax(Node& node, const Operand& x) {
  const int axis = resolve_axis(node.integer("axis", -1), x.rank());
  if (node.required<int64_t>("opset") >= 13) return x.then(ir::Softmax{axis});
  return x.flatten_from(axis).then(ir::Softmax{axis}).reshape(x.shape());
}

Operand global_average(Node& node, const Operand& x) {
  const int first = node.flag("channels_last") ? 1 : 2;
  return x.reduce(Kind::kMean, axis_range(first, x.rank() + first - 2));
}

Operand average(Node& node, const Operand& x) {
  if (!node.flag("channels_last")) return average_pool_of(node, x);
  return average_pool_of(node, x.to_channels_first()).to_channels_last();
}

Operand mean(Node& node, const Operand& x) {
  const auto listed = node.required<Shape>("axes");
  const Axes axes = resolve_axes({listed.begin(), listed.end()}, x.rank());
  const Operand reduced = x.reduce(Kind::kMean, axes);
  return node.flag("keepdims", true) ? reduced : reduced.squeeze(axes);
}

Outputs linear_add(Node& node) {
  const DType dtype = node.input(0).dtype();
  const auto x = known_port(node, 1, dtype);
  const auto y = known_port(node, 4, dtype);
  const auto sum = known_port(node, 6, dtype);
  if (!x || !y || !sum)
    return {quantized(node, real_input(node, 0) + real_input(node, 3), 6, dtype)};
  const ir::Combine op = ir::Combine::of(kAdd, Rounding::kOnnx, *x, *y, *sum).rounding_last();
  return {from_unsigned(as_unsigned(node.input(0)).combine(op, as_unsigned(node.input(3))), dtype)};
}

Outputs linear_mul(Node& node) {
  return {quantized(node, real_input(node, 0) * real_input(node, 3), 6, node.input(0).dtype())};
}

Outputs linear_where(Node& node) {
  return {quantized(node, node.input(0).select(real_input(node, 1), real_input(node, 4)), 7,
                    node.input(1).dtype())};
}

Outputs linear_concat(Node& node) {
  std::vector<Operand> rest;
  for (int index = 5; node.has_input(index); index += 3) rest.push_back(real_input(node, index));
  const Operand first = real_input(node, 2);
  const int axis = resolve_axis(node.required<int64_t>("axis"), first.rank());
  return {quantized(node, first.then(ir::Concat{axis}, rest), 0, node.input(2).dtype())};
}

constexpr auto kQuantizationOperators = std::to_array<Operator>({
    {"DequantizeLinear", 10, dequantize_linear},
    {"DynamicQuantizeLinear", 11, dynamic_quantize_linear},
    {"QuantizeLinear", 10, quantize_linear},
    {"com.microsoft.DequantizeLinear", 1, dequantize_linear},
    {"com.microsoft.QLinearAdd", 1, linear_add},
    {"com.microsoft.QLinearAveragePool", 1, linear_unary<average>},
    {"com.microsoft.QLinearConcat", 1, linear_concat},
    {"com.microsoft.QLinearGlobalAveragePool", 1, linear_unary<global_average>},
    {"com.microsoft.QLinearLeakyRelu", 1, linear_unary<leaky_relu>},
    {"com.microsoft.QLinearMul", 1, linear_mul},
    {"com.microsoft.QLinearReduceMean", 1, linear_unary<mean>},
    {"com.microsoft.QLinearSigmoid", 1, linear_unary<sigmoid>},
    {"com.microsoft.QLinearSoftmax", 1, linear_unary<softmax>},
    {"com.microsoft.QLinearWhere", 1, linear_where},
    {"com.microsoft.QuantizeLinear", 1, quantize_linear},
});

}  // namespace

Operand zero_point_of(Node& node, int index, DType dtype) {
  return node.has_input(index) ? node.input(index)
                               : Operand(node.builder(), node.builder().scalar(dtype, 0));
}

std::optional<ir::Combine::Port> known_port(Node& node, int index, DType dtype) {
  const Operand zero_point = zero_point_of(node, index + 1, dtype);
  const auto scales = known_numbers(node.input(index));
  const auto zero_points = known_numbers(zero_point);
  if (!scales || !zero_points || scales->size() != 1 || zero_points->size() != 1)
    return std::nullopt;
  return ir::Combine::Port{
      static_cast<float>(scales->front()),
      unsigned_zero_point(static_cast<int64_t>(zero_points->front()), zero_point.dtype())};
}

Operand dequantized(Node& node, const Operand& x, int index) {
  return x.then(ir::Dequantize{}, {for_all_of(x, node.input(index)),
                                   for_all_of(x, zero_point_of(node, index + 1, x.dtype()))});
}

Operand quantized(Node& node, const Operand& x, int index, DType to) {
  return x.then(ir::Quantize{}, {for_all_of(x, node.input(index)),
                                 for_all_of(x, zero_point_of(node, index + 1, to))});
}

Family quantization_operators() { return kQuantizationOperators; }

}  // namespace swath::import::onnx
