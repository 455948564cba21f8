// The Reduce operators, which differ only in what they compute over their axes, and ArgMax and
// ArgMin.
#include <array>

#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;
using Kind = ir::Reduce::Kind;

// The axes stay, with size one.
using Reducer = Operand (*)(const Operand& x, const Axes& axes);

template <Reducer kReducer, int kOpsetOfAxesInput = 18>
Outputs reduction(Node& node) {
  const Operand x = node.input(0);
  Axes axes =
      resolve_axes(node.moved_list("axes", 1, kOpsetOfAxesInput).value_or(ir::Dims{}), x.rank());
  if (!node.flag("noop_with_empty_axes") && axes.empty()) axes = axis_range(0, x.rank());
  const Operand reduced = kReducer(x, axes);
  return {node.flag("keepdims", true) ? reduced : reduced.squeeze(axes)};
}

template <Kind kKind>
Operand plain(const Operand& x, const Axes& axes) {
  return x.reduce(kKind, axes);
}

// Integers take roots and logarithms by way of float64, and float16 would overflow on the way.
template <Reducer kReducer>
Operand widened(const Operand& x, const Axes& axes) {
  const DType wide = x.dtype() == DType::kFloat32 ? DType::kFloat32 : DType::kFloat64;
  return kReducer(x.cast(wide), axes).cast(x.dtype());
}

Operand l1(const Operand& x, const Axes& axes) { return x.apply(kAbs).reduce(Kind::kSum, axes); }

Operand sum_square(const Operand& x, const Axes& axes) { return (x * x).reduce(Kind::kSum, axes); }

Operand l2(const Operand& x, const Axes& axes) { return sum_square(x, axes).apply(kSqrt); }

Operand log_sum(const Operand& x, const Axes& axes) {
  return x.reduce(Kind::kSum, axes).apply(kLog);
}

Operand log_sum_exp(const Operand& x, const Axes& axes) {
  // Taking the peak off keeps exp from overflowing. An infinite one would leave NaN.
  const double largest = largest_float(x.dtype());
  const Operand peak = x.reduce(Kind::kMax, axes).apply(kClamp, -largest, largest);
  return log_sum((x - peak).apply(kExp), axes) + peak;
}

template <Kind kExtreme>
Outputs position_of(Node& node) {
  const Operand x = node.input(0);
  const int axis = resolve_axis(node.integer("axis", 0), x.rank());
  const Operand position = x.find(kExtreme, axis, node.flag("select_last_index"));
  return {node.flag("keepdims", true) ? position : position.squeeze({axis})};
}

constexpr auto kReductionOperators = std::to_array<Operator>({
    {"ArgMax", 1, position_of<Kind::kMax>},
    {"ArgMin", 1, position_of<Kind::kMin>},
    {"ReduceL1", 1, reduction<l1>},
    {"ReduceL2", 1, reduction<widened<l2>>},
    {"ReduceLogSum", 1, reduction<widened<log_sum>>},
    {"ReduceLogSumExp", 1, reduction<widened<log_sum_exp>>},
    {"ReduceMax", 1, reduction<plain<Kind::kMax>>},
    {"ReduceMean", 1, reduction<plain<Kind::kMean>>},
    {"ReduceMin", 1, reduction<plain<Kind::kMin>>},
    {"ReduceProd", 1, reduction<plain<Kind::kProduct>>},
    {"ReduceSum", 1, reduction<plain<Kind::kSum>, 13>},
    {"ReduceSumSquare", 1, reduction<sum_square>},
});

}  // namespace

Family reduction_operators() { return kReductionOperators; }

}  // namespace swath::import::onnx
