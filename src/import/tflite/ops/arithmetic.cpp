// Functions of several elements.
#include "base/element.h"
#include "import/tflite/operators.h"

namespace swath::import::tflite {
namespace {

using enum Function;

template <Function kFunction>
Outputs binary(Node& node) {
  return {node.real(0).apply(kFunction, node.real(1))};
}

template <Function kFunction>
Outputs reversed(Node& node) {
  return {node.real(1).apply(kFunction, node.real(0))};
}

Outputs not_equal(Node& node) { return {binary<kEqual>(node)[0].apply(kNot)}; }

template <Function kFunction, const file::Activated* (file::Operator::*kOptions)() const>
Outputs activated(Node& node) {
  const file::Activated* const options = (node.op().*kOptions)();
  const int activation = options != nullptr ? options->activation() : 0;
  if (!node.is_quantized() || kFunction == kDivide)
    return {activate(binary<kFunction>(node)[0], activation)};
  const Port to = node.output().port();
  ir::Combine op = ir::Combine::of(kFunction, Rounding::kTflite, node.declared(0).port(),
                                   node.declared(1).port(), to);
  fuse_activation(op.result, activation, to.scale);
  return {node.input(0).combine(op, node.input(1))};
}

Outputs add_all(Node& node) {
  Operand sum = node.real(0);
  for (int index = 1; index < node.input_count(); ++index) sum = sum + node.real(index);
  return {sum};
}

Outputs squared_difference(Node& node) {
  const Operand difference = node.real(0) - node.real(1);
  return {difference * difference};
}

Outputs floor_modulo(Node& node) { return {floored_remainder(node.real(0), node.real(1))}; }

Outputs floor_divide(Node& node) {
  const Operand x = node.real(0);
  const Operand y = node.real(1);
  return {is_float(x.dtype()) ? (x / y).apply(kFloor) : (x - floored_remainder(x, y)) / y};
}

Outputs select(Node& node) { return {node.input(0).select(node.real(1), node.real(2))}; }

// A vector of conditions goes along the first axis.
Outputs select_rows(Node& node) {
  const Operand condition = node.input(0);
  if (condition.rank() != 1) return select(node);
  return {
      condition.unsqueeze(axis_range(1, node.input(1).rank())).select(node.real(1), node.real(2))};
}

constexpr auto kArithmeticOperators = std::to_array<Operator>({
    {0, "ADD", activated<kAdd, &file::Operator::options_as_Add>},
    {18, "MUL", activated<kMultiply, &file::Operator::options_as_Mul>},
    {41, "SUB", activated<kSubtract, &file::Operator::options_as_Sub>},
    {42, "DIV", activated<kDivide, &file::Operator::options_as_Div>},
    {55, "MAXIMUM", binary<kMaximum>},
    {57, "MINIMUM", binary<kMinimum>},
    {58, "LESS", binary<kLess>},
    {61, "GREATER", reversed<kLess>},
    {62, "GREATER_EQUAL", reversed<kLessOrEqual>},
    {63, "LESS_EQUAL", binary<kLessOrEqual>},
    {64, "SELECT", select_rows},
    {71, "EQUAL", binary<kEqual>},
    {72, "NOT_EQUAL", not_equal},
    {78, "POW", binary<kPower>},
    {84, "LOGICAL_OR", binary<kOr>},
    {86, "LOGICAL_AND", binary<kAnd>},
    {90, "FLOOR_DIV", floor_divide},
    {95, "FLOOR_MOD", floor_modulo},
    {99, "SQUARED_DIFFERENCE", squared_difference},
    {106, "ADD_N", add_all},
    {123, "SELECT_V2", select},
});

}  // namespace

Family arithmetic_operators() { return kArithmeticOperators; }

}  // namespace swath::import::tflite
