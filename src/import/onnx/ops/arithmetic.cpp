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

bool is_signed(DType dtype) {
  return visit_element_type(dtype,
                            []<typename T>(std::type_identity<T>) { return std::is_signed_v<T>; });
}

// Uses only operations that the builder folds, since exporters take remainders of sizes.
Outputs modulo(Node& node) {
  const Operand x = node.input(0);
  const Operand y = node.input(1);
  if (is_float(x.dtype())) throw unsupported("floating-point operands are not supported");
  const Operand truncated = x - x / y * y;
  if (node.flag("fmod") || !is_signed(x.dtype())) return {truncated};

  const auto clamp = [](const Operand& value, double low, double high) {
    return value.apply(kMaximum, value.scalar(low)).apply(kMinimum, value.scalar(high));
  };
  // The result takes the sign of y: this is -1 where the signs differ, and otherwise 0.
  const Operand signs_differ = clamp(truncated * clamp(y, -1, 1), -1, 0);
  return {truncated - signs_differ * y};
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

constexpr auto kOperators = std::to_array<Operator>({
    {"Abs", 6, unary<kAbs>},
    {"Add", 7, binary<kAdd>},
    {"Cast", 6, cast},
    {"CastLike", 15, cast_like},
    {"Ceil", 6, unary<kCeil>},
    {"Div", 7, binary<kDivide>},
    {"Erf", 9, unary<kErf>},
    {"Exp", 6, unary<kExp>},
    {"Floor", 6, unary<kFloor>},
    {"Log", 6, unary<kLog>},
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
    {"Sqrt", 6, unary<kSqrt>},
    {"Sub", 7, binary<kSubtract>},
    {"Sum", 6, variadic<kAdd>},
});

}  // namespace

Family arithmetic_operators() { return kOperators; }

}  // namespace swath::import::onnx
