// Comparisons, and operators on their results.
#include <array>
#include <limits>

#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;

template <Function kFunction>
Outputs mirrored(Node& node) {
  return {node.input(1).apply(kFunction, node.input(0))};
}

Operand differ(const Operand& x, const Operand& y) { return x.apply(kEqual, y).apply(kNot); }

Outputs exclusive_or(Node& node) { return {differ(node.input(0), node.input(1))}; }

Outputs is_nan(Node& node) { return {differ(node.input(0), node.input(0))}; }

Outputs is_infinite(Node& node) {
  const Operand x = node.input(0);
  // Nothing equals NaN, so it stands for a sign that is not looked for.
  const auto detect = [&](std::string_view attribute, double sign) {
    using Limits = std::numeric_limits<double>;
    const double target = node.flag(attribute, true) ? Limits::infinity() : Limits::quiet_NaN();
    return x.apply(kEqual, x.scalar(sign * target));
  };
  return {detect("detect_negative", -1).apply(kOr, detect("detect_positive", 1))};
}

Outputs where(Node& node) { return {node.input(0).select(node.input(1), node.input(2))}; }

constexpr auto kLogicOperators = std::to_array<Operator>({
    {"And", 7, binary<kAnd>},
    {"Equal", 7, binary<kEqual>},
    {"Greater", 7, mirrored<kLess>},
    {"GreaterOrEqual", 12, mirrored<kLessOrEqual>},
    {"IsInf", 10, is_infinite},
    {"IsNaN", 9, is_nan},
    {"Less", 7, binary<kLess>},
    {"LessOrEqual", 12, binary<kLessOrEqual>},
    {"Not", 1, unary<kNot>},
    {"Or", 7, binary<kOr>},
    {"Where", 9, where},
    {"Xor", 7, exclusive_or},
});

}  // namespace

Family logic_operators() { return kLogicOperators; }

}  // namespace swath::import::onnx
