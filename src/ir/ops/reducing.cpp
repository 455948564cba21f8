// Types and text of Reduce, Softmax, Normalize and MatMul.
#include <algorithm>
#include <functional>

#include "base/errors.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {
namespace {

void expect_axes(const std::vector<int>& axes, const Type& type) {
  for (const int axis : axes) expect_axis(axis, type);
  if (std::ranges::adjacent_find(axes, std::greater_equal()) != axes.end()) {
    throw malformed("expected distinct axes in rising order, but got {}", axes);
  }
}

}  // namespace

Type result_type(const Reduce& op, Types inputs) {
  Type result = sole_input(inputs);
  if (op.kind != Reduce::Kind::kMin && op.kind != Reduce::Kind::kMax) expect_number(result);
  expect_axes(op.axes, result);
  for (const int axis : op.axes) result.shape[axis] = 1;
  return result;
}

Type result_type(const Softmax& op, Types inputs) {
  const Type& data = sole_input(inputs);
  expect_float(data);
  expect_axis(op.axis, data);
  return data;
}

Type result_type(const Normalize& op, Types inputs) {
  const Type& data = sole_input(inputs);
  expect_float(data);
  expect_axes(op.axes, data);
  return data;
}

Type result_type(const MatMul& /*op*/, Types inputs) {
  expect_input_count(inputs, 2);
  const Dims& a = inputs[0].shape;
  const Dims& b = inputs[1].shape;
  expect_number(inputs[0]);
  expect_same_dtype(inputs[0], inputs[1]);
  if (a.size() < 2) throw malformed("expected matrices, but got the shapes {} and {}", a, b);

  const std::size_t rows = a.size() - 2;
  Dims shape = broadcast_axes(a, b, rows);
  if (differ(a.back(), b[rows])) {
    throw malformed("cannot multiply {} by {}: {} columns meet {} rows", a, b, a.back(), b[rows]);
  }
  shape.insert(shape.end(), {a[rows], b.back()});
  return {inputs[0].dtype, std::move(shape)};
}

std::string text_of(const Reduce& op) {
  return formatted("reduce_{}{{axes={}}}",
                   name_among(op.kind, {"sum", "mean", "product", "min", "max"}), op.axes);
}

std::string text_of(const Softmax& op) {
  return formatted("{}{{axis={}}}", op.logarithm ? "log_softmax" : "softmax", op.axis);
}

std::string text_of(const Normalize& op) {
  return formatted("normalize{{axes={}, epsilon={}}}", op.axes, op.epsilon);
}

std::string text_of(const MatMul& /*op*/) { return "matmul"; }

Type result_type(const Find& /*op*/, Types inputs) {
  Type result{DType::kInt64, sole_input(inputs).shape};
  expect_axis(0, result);
  if (result.shape.back() == 0)
    throw malformed("the last axis of {} has no element to find", result.shape);
  result.shape.back() = 1;
  return result;
}

std::string text_of(const Find& op) {
  return formatted("find_{}{}", op.finds_least ? "least" : "greatest",
                   op.takes_last ? "{last}" : "");
}

}  // namespace swath::ir
