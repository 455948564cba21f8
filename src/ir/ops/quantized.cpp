// Types and text of the operations on single quantised elements.
#include <cmath>
#include <utility>

#include "base/errors.h"
#include "ir/elements.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {
namespace {

// Checks x, a scale and a zero point, of which `integers` are the integers.
Dims affine_shape(Types inputs, const Type& integers) {
  expect_float(inputs[1]);
  if (!is_integer(integers.dtype))
    throw malformed("expected integers, but got {}", integers.to_string());
  expect_same_dtype(integers, inputs[2]);
  for (const Type& parameter : inputs.subspan(1)) {
    if (!can_broadcast(parameter.shape, inputs[0].shape)) {
      throw malformed("a scale or zero point of shape {} does not suit {}", parameter.shape,
                      inputs[0].shape);
    }
  }
  return inputs[0].shape;
}

float sum_offset(const Combine& op, int zero_point) {
  const auto& [x, y] = op.terms;
  return static_cast<float>(zero_point) - std::fma(x.factor, static_cast<float>(x.zero_point),
                                                   y.factor * static_cast<float>(y.zero_point));
}

}  // namespace

Lookup Lookup::flip_sign(DType to) {
  Lookup op{to};
  for (int bits = 0; std::uint8_t& entry : op.table) entry = bits++ ^ kSignOffset;
  return op;
}

Combine Combine::of(Function function, Rounding rounding, Port x, Port y, Port output) {
  Combine op{function, {{{x.zero_point}, {y.zero_point}}}};
  if (function == Function::kMultiply) {
    // Both formats work this one out in float32.
    const double real = x.scale * y.scale / output.scale;
    op.result = Requantization::of(rounding, {&real, 1}, output.zero_point);
    return op;
  }
  const double common = 2 * std::max(x.scale, y.scale);
  const double real = common / ((1 << kHeadroom) * output.scale);
  op.result = Requantization::of(rounding, {&real, 1}, output.zero_point);
  op.terms[0].multiplier = FixedPoint::of(x.scale / common);
  op.terms[1].multiplier = FixedPoint::of(y.scale / common);
  op.terms[0].factor = x.scale / output.scale;
  op.terms[1].factor = (function == Function::kSubtract ? -y.scale : y.scale) / output.scale;
  op.offset = sum_offset(op, 0);
  return op;
}

Combine Combine::rounding_last() const {
  Combine op = *this;
  op.offset = sum_offset(op, std::exchange(op.result.zero_point, 0));
  return op;
}

Type result_type(const Quantize& /*op*/, Types inputs) {
  expect_input_count(inputs, 3);
  expect_same_dtype(inputs[0], inputs[1]);
  return {inputs[2].dtype, affine_shape(inputs, inputs[2])};
}

Type result_type(const Dequantize& /*op*/, Types inputs) {
  expect_input_count(inputs, 3);
  return {inputs[1].dtype, affine_shape(inputs, inputs[0])};
}

Type result_type(const Lookup& op, Types inputs) {
  expect_bytes(sole_input(inputs));
  return {op.to, inputs[0].shape};
}

Type result_type(const Combine& /*op*/, Types inputs) {
  expect_input_count(inputs, 2);
  for (const Type& input : inputs) expect_dtype(input, DType::kUInt8);
  return {DType::kUInt8, broadcast_axes(inputs[0].shape, inputs[1].shape, inputs[0].shape.size())};
}

std::string text_of(const Quantize& op) {
  return op.ties_away ? "quantize{ties_away}" : "quantize";
}
std::string text_of(const Dequantize& /*op*/) { return "dequantize"; }
std::string text_of(const Lookup& /*op*/) { return "lookup"; }
std::string text_of(const Combine& op) { return formatted("integer_{}", name_of(op.function)); }

}  // namespace swath::ir
