// Arithmetic on elements, and changes of element type.
#include <array>

#include "base/element.h"
#include "import/float_sizes.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;

template <Function kFunction>
Outputs variadic(Node& node) {
  const std::vector<Operand> inputs = node.inputs();
  Operand result = inputs.front();
  for (const Operand& input : std::span(inputs).subspan(1)) result = result.apply(kFunction, input);
  return {result};
}

Outputs mean(Node& node) {
  return {variadic<kAdd>(node).front() / static_cast<double>(node.inputs().size())};
}

Outputs reciprocal(Node& node) {
  const Operand x = node.input(0);
  return {x.scalar(1) / x};
}

Outputs sign(Node& node) {
  const Operand x = node.input(0);
  if (is_float(x.dtype())) return {(x > 0).select(x.scalar(1), (x < 0).select(x.scalar(-1), x))};
  return {(x > 0).cast(x.dtype()) - (x < 0).cast(x.dtype())};
}

// The exponent may have a type of its own, and the result has that of the base.
Outputs power(Node& node) {
  const Operand base = node.input(0);
  const Operand exponent = node.input(1);
  const bool only_exponent_is_float = is_float(exponent.dtype()) && !is_float(base.dtype());
  const DType common = only_exponent_is_float ? DType::kFloat64 : base.dtype();
  return {base.cast(common).apply(kPower, exponent.cast(common)).cast(base.dtype())};
}

Outputs modulo(Node& node) {
  return {
      (node.flag("fmod") ? truncated_remainder : floored_remainder)(node.input(0), node.input(1))};
}

Outputs bitwise_not(Node& node) {
  const Operand x = node.input(0);
  return {x.apply(kBitXor, x.integer(-1).cast(x.dtype()))};
}

Outputs bit_shift(Node& node) {
  node.required<std::string>("direction");
  const auto shift =
      node.choice<Function>("direction", {{"LEFT", kShiftLeft}, {"RIGHT", kShiftRight}});
  return {node.input(0).apply(shift, node.input(1))};
}

Operand convert(Node& node, DType to) {
  // These concern only 8-bit floats.
  node.allow("saturate");
  node.allow("round_mode");
  const Operand x = node.input(0);
  if (const auto sizes = fold_float_sizes(x, to)) return *sizes;
  return x.cast(to);
}

Outputs cast(Node& node) { return {convert(node, element_type(node.required<int64_t>("to")))}; }

Outputs cast_like(Node& node) { return {convert(node, node.input(1).dtype())}; }

constexpr auto kArithmeticOperators = std::to_array<Operator>({
    {"Abs", 6, unary<kAbs>},
    {"Acos", 7, unary<kAcos>},
    {"Acosh", 9, unary<kAcosh>},
    {"Add", 7, binary<kAdd>},
    {"Asin", 7, unary<kAsin>},
    {"Asinh", 9, unary<kAsinh>},
    {"Atan", 7, unary<kAtan>},
    {"Atanh", 9, unary<kAtanh>},
    {"BitShift", 11, bit_shift},
    {"BitwiseAnd", 18, binary<kBitAnd>},
    {"BitwiseNot", 18, bitwise_not},
    {"BitwiseOr", 18, binary<kBitOr>},
    {"BitwiseXor", 18, binary<kBitXor>},
    {"Cast", 6, cast},
    {"CastLike", 15, cast_like},
    {"Ceil", 6, unary<kCeil>},
    {"Cos", 7, unary<kCos>},
    {"Cosh", 9, unary<kCosh>},
    {"Div", 7, binary<kDivide>},
    {"Erf", 9, unary<kErf>},
    {"Exp", 6, unary<kExp>},
    {"Expm1", 29, unary<kExpm1>},
    {"Floor", 6, unary<kFloor>},
    {"Log", 6, unary<kLog>},
    {"Log1p", 29, unary<kLog1p>},
    {"Max", 6, variadic<kMaximum>},
    {"Mean", 6, mean},
    {"Min", 6, variadic<kMinimum>},
    {"Mod", 10, modulo},
    {"Mul", 7, binary<kMultiply>},
    {"Neg", 6, unary<kNegate>},
    {"Pow", 7, power},
    {"Reciprocal", 6, reciprocal},
    {"Round", 11, unary<kRound>},
    {"Sign", 9, sign},
    {"Sin", 7, unary<kSin>},
    {"Sinh", 9, unary<kSinh>},
    {"Sqrt", 6, unary<kSqrt>},
    {"Sub", 7, binary<kSubtract>},
    {"Sum", 6, variadic<kAdd>},
    {"Tan", 7, unary<kTan>},
});

}  // namespace

Family arithmetic_operators() { return kArithmeticOperators; }

}  // namespace swath::import::onnx
