#include "import/idioms.h"

#include <numbers>

#include "base/element.h"
#include "base/errors.h"

namespace swath::import {
namespace {

using enum Function;

// Where a slice's start or end lies, kept between `low` and `high`.
ir::Dim slice_bound(const ir::Dim& index, const ir::Dim& size, const ir::Dim& low,
                    const ir::Dim& high) {
  if (index.is_number() && index.number() >= kPastAnyAxis) return high;
  if (index.is_number() && index.number() <= -kPastAnyAxis) return min(low, high);
  return min(max(from_start(index, size), low), high);
}

bool is_signed(DType dtype) {
  return visit_element_type(dtype,
                            []<typename T>(std::type_identity<T>) { return std::is_signed_v<T>; });
}

}  // namespace

int resolve_axis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) throw malformed("there is no axis {} in rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void expect_length(std::string_view name, std::size_t length, std::size_t expected) {
  if (length != expected) {
    throw malformed("{} has {} entries, but needs {}", name, length, expected);
  }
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

std::vector<Operand> split(const Operand& x, int axis, const ir::Dims& parts) {
  std::vector<Operand> outputs;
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

Operand tiled(Operand x, const ir::Dims& repeats) {
  expect_length("repeats", repeats.size(), x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (repeats[axis] == 1) continue;
    ir::Dims shape = x.shape();
    const ir::Dim outer = ir::product(sizes_between(shape, 0, axis));
    const ir::Dim inner = ir::product(sizes_between(shape, axis, x.rank()));
    shape[axis] = shape[axis] * repeats[axis];
    x = x.reshape({outer, 1, inner}).broadcast({outer, repeats[axis], inner}).reshape(shape);
  }
  return x;
}

Operand transposed_if(bool transposes, const Operand& x) {
  if (!transposes || x.rank() < 2) return x;
  Axes order = axis_range(0, x.rank());
  std::reverse(order.end() - 2, order.end());
  return x.transpose(std::move(order));
}

Operand gelu_by_tanh(const Operand& x) {
  // (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel for negative u.
  constexpr double kSqrtOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * ((x * x * 0.044715 + 1) * x * (2 * kSqrtOfTwoOverPi)).apply(kSigmoid);
}

// Integers take only operations that the builder folds, since exporters take remainders of sizes.
Operand truncated_remainder(const Operand& x, const Operand& y) {
  return is_float(x.dtype()) ? x.apply(kRemainder, y) : x - x / y * y;
}

Operand floored_remainder(const Operand& x, const Operand& y) {
  const Operand rest = truncated_remainder(x, y);
  if (is_float(x.dtype())) {
    const Operand signs_differ = (y < 0).select(rest > 0, rest < 0);
    const Operand zero = (y < 0).select(x.scalar(-0.0), x.scalar(0));
    return signs_differ.select(rest + y, rest.apply(kEqual, x.scalar(0)).select(zero, rest));
  }
  if (!is_signed(x.dtype())) return rest;
  const auto clamp = [](const Operand& value, double low, double high) {
    return value.apply(kMaximum, value.scalar(low)).apply(kMinimum, value.scalar(high));
  };
  // This is -1 where the signs differ, and otherwise 0.
  const Operand signs_differ = clamp(rest * clamp(y, -1, 1), -1, 0);
  return rest - signs_differ * y;
}

void expect_none_missing(const std::set<std::string>& operators) {
  if (operators.empty()) return;
  throw unsupported("unsupported operator{}: {}", operators.size() > 1 ? "s" : "",
                    fmt::join(operators, ", "));
}

Operand normalized_response(const Operand& x, const Operand& squares, double alpha, double bias,
                            double beta) {
  const Operand base = squares * alpha + bias;
  // Powers have no kernel, since a base may be negative.
  if (alpha < 0 || bias < 0 || beta == 0) return x / base.apply(Function::kPower, x.scalar(beta));
  return x * (base.apply(Function::kLog) * -beta).apply(Function::kExp);
}

}  // namespace swath::import
