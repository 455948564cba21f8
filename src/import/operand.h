// A value together with the builder that holds it, so that an operator's expansion reads like its
// formula: `x / (x.apply(kAbs) + 1)`. Each call adds to the graph, and broadcasts as numpy does.
#pragma once

#include <vector>

#include "ir/builder.h"

namespace swath::import {

using Axes = std::vector<int>;

// The axes from `begin` up to, but not including, `end`.
Axes axis_range(int begin, int end);

// The sizes of those axes.
ir::Dims sizes_between(const ir::Dims& shape, int begin, int end);

// An index into an axis of this size, of which a negative one counts from the end.
ir::Dim from_start(const ir::Dim& index, const ir::Dim& size);

class Operand {
 public:
  Operand(ir::Builder& builder, ir::Value value) : builder_(&builder), value_(value) {}

  ir::Builder& builder() const { return *builder_; }
  ir::Value value() const { return value_; }

  DType dtype() const { return builder_->dtype(value_); }
  ir::Dims shape() const { return builder_->shape(value_); }
  int rank() const { return builder_->rank(value_); }
  ir::Dim size(int axis) const;

  // A constant of this operand's element type. Throws if that is an integer type without `number`.
  Operand scalar(double number) const;

  // An int64 scalar.
  Operand integer(const ir::Dim& number) const;

  // A constant in the same graph.
  template <typename T>
  Operand table(Shape shape, const std::vector<T>& elements) const {
    return sibling(builder_->constant(Tensor::from(std::move(shape), elements)));
  }

  // Any operation, with this as its first input.
  Operand then(ir::Op op, const std::vector<Operand>& other_inputs = {}) const;

  Operand apply(Function function, double alpha = 0, double beta = 0) const;
  Operand apply(Function function, const Operand& y) const;
  Operand select(const Operand& if_true, const Operand& if_false) const;
  Operand combine(const ir::Combine& op, const Operand& y) const;
  Operand matmul(const Operand& right) const;
  Operand cast(DType to) const;

  // For squares and coordinates, which float16 is too narrow for.
  Operand at_least_float32() const {
    return dtype() == DType::kFloat16 ? cast(DType::kFloat32) : *this;
  }

  // The axes stay, with size one. Over no axes, nothing happens.
  Operand reduce(ir::Reduce::Kind kind, Axes axes) const;

  // Where along `axis` the kMin or the kMax lies: the first such place, or the last. The axis
  // stays.
  Operand find(ir::Reduce::Kind extreme, int axis, bool takes_last = false) const;

  Operand reshape(ir::Dims shape) const;
  // Joins the axes from `axis` on into one.
  Operand flatten_from(int axis) const;
  Operand transpose(Axes order) const;
  Operand slice(int axis, ir::Slice::Axis range) const;
  Operand gather(int axis, const Operand& indices) const;
  Operand broadcast(const ir::Dims& shape) const;
  Operand to_channels_last() const;
  Operand to_channels_first() const;

  // Drops `axes`, each of size one.
  Operand squeeze(const Axes& axes) const;

  // Adds axes of size one, which are `axes` of the result.
  Operand unsqueeze(Axes axes) const;

  Operand operator+(const Operand& y) const { return apply(Function::kAdd, y); }
  Operand operator-(const Operand& y) const { return apply(Function::kSubtract, y); }
  Operand operator*(const Operand& y) const { return apply(Function::kMultiply, y); }
  Operand operator/(const Operand& y) const { return apply(Function::kDivide, y); }
  Operand operator<(const Operand& y) const { return apply(Function::kLess, y); }
  Operand operator>(const Operand& y) const { return y < *this; }

  // A factor or divisor of one adds nothing to the graph.
  Operand operator*(double y) const { return y == 1 ? *this : *this * scalar(y); }
  Operand operator/(double y) const { return y == 1 ? *this : *this / scalar(y); }
  Operand operator+(double y) const { return *this + scalar(y); }
  Operand operator-(double y) const { return *this - scalar(y); }
  Operand operator<(double y) const { return *this < scalar(y); }
  Operand operator>(double y) const { return *this > scalar(y); }

 private:
  Operand sibling(ir::Value value) const { return {*builder_, value}; }

  ir::Builder* builder_;
  ir::Value value_;
};

// Joins one or more operands of one shape along a new axis.
Operand stack(const std::vector<Operand>& parts, int axis);

// Throws before an expansion fills a table so large that a small file could exhaust memory.
void expect_small_table(int64_t entries);

// The largest finite value of a floating-point type.
double largest_float(DType dtype);

// The int64 vector 0, 1, ..., count - 1.
Operand positions(ir::Builder& builder, int64_t count);

// The same for an axis of `x`, shaped to broadcast with it. Deferred if its size varies.
Operand positions_along(const Operand& x, int axis);

}  // namespace swath::import
