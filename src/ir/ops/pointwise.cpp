// Types and text of Pointwise, Cast and Native.
#include "base/errors.h"
#include "ir/elements.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {
namespace {

void expect_defined_for(Function function, const Type& operand) {
  using enum Function;
  switch (function) {
    case kEqual:
    case kLess:
    case kLessOrEqual:
    case kMinimum:
    case kMaximum:
    case kSelect:
      break;
    case kNot:
    case kAnd:
    case kOr:
      expect_dtype(operand, DType::kBool);
      break;
    case kAbs:
    case kNegate:
    case kFloor:
    case kCeil:
    case kRound:
    case kClamp:
    case kAdd:
    case kSubtract:
    case kMultiply:
    case kDivide:
    case kPower:
    case kPrelu:
      expect_number(operand);
      break;
    case kBitAnd:
    case kBitOr:
    case kBitXor:
    case kShiftLeft:
    case kShiftRight:
      if (!is_integer(operand.dtype))
        throw malformed("expected integers, but got {}", operand.to_string());
      break;
    default:
      expect_float(operand);
  }
}

}  // namespace

Type result_type(const Pointwise& op, Types inputs) {
  expect_input_count(inputs, operand_count(op.function));
  const bool has_condition = op.function == Function::kSelect;
  if (has_condition) expect_dtype(inputs[0], DType::kBool);
  const Types operands = inputs.subspan(has_condition ? 1 : 0);
  for (const Type& operand : operands) expect_same_dtype(operand, operands.back());
  expect_defined_for(op.function, operands.back());

  Type result{is_comparison(op.function) ? DType::kBool : operands.back().dtype, inputs[0].shape};
  for (const Type& input : inputs.subspan(1)) {
    result.shape = broadcast_axes(result.shape, input.shape, result.shape.size());
  }
  return result;
}

Type result_type(const Cast& op, Types inputs) { return {op.to, sole_input(inputs).shape}; }

std::string text_of(const Pointwise& op) {
  Attributes attributes;
  if (op.alpha != 0 || op.beta != 0) attributes.add("alpha", op.alpha);
  if (op.beta != 0) attributes.add("beta", op.beta);
  return attributes.after(name_of(op.function));
}

std::string text_of(const Cast& op) { return formatted("cast{{to={}}}", name_of(op.to)); }

Type result_type(const Native& op, Types inputs) {
  for (const Type& input : inputs) expect_dtype(input, DType::kFloat32);
  return type_of(DType::kFloat32, op.shape);
}

}  // namespace swath::ir
