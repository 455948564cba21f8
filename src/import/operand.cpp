#include "import/operand.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/element.h"
#include "base/errors.h"
#include "base/limits.h"
#include "import/deferred.h"

namespace swath::import {
namespace {

bool can_hold(DType dtype, double number) {
  return visit_element_type(dtype, [&]<typename T>(std::type_identity<T>) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      return number == std::trunc(number) && number >= static_cast<double>(Limits::min()) &&
             number <= static_cast<double>(Limits::max());
    }
    return true;
  });
}

}  // namespace

Axes axis_range(int begin, int end) {
  Axes axes;
  for (int axis = begin; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

ir::Dims sizes_between(const ir::Dims& shape, int begin, int end) {
  return {shape.begin() + begin, shape.begin() + std::max(begin, end)};
}

ir::Dim from_start(const ir::Dim& index, const ir::Dim& size) {
  const ir::Dim is_negative = min(max(0 - index, 0), 1);
  return index + is_negative * size;
}

Operand Operand::scalar(double number) const {
  if (!can_hold(dtype(), number)) {
    throw unsupported("computing with {} in {} is not supported", number, name_of(dtype()));
  }
  return sibling(builder_->scalar(dtype(), number));
}

Operand Operand::integer(const ir::Dim& number) const {
  return sibling(builder_->dim_tensor(DType::kInt64, {}, {number}));
}

Operand Operand::then(ir::Op op, const std::vector<Operand>& other_inputs) const {
  std::vector<ir::Value> inputs = {value_};
  for (const Operand& input : other_inputs) inputs.push_back(input.value_);
  return sibling(builder_->add(std::move(op), std::move(inputs)));
}

Operand Operand::apply(Function function, double alpha, double beta) const {
  return sibling(builder_->pointwise({function, alpha, beta}, {value_}));
}

Operand Operand::apply(Function function, const Operand& y) const {
  return sibling(builder_->apply(function, value_, y.value_));
}

Operand Operand::select(const Operand& if_true, const Operand& if_false) const {
  return sibling(
      builder_->pointwise({Function::kSelect}, {value_, if_true.value_, if_false.value_}));
}

Operand Operand::matmul(const Operand& right) const {
  return sibling(builder_->matmul(value_, right.value_));
}

Operand Operand::cast(DType to) const { return then(ir::Cast{to}); }

Operand Operand::reduce(ir::Reduce::Kind kind, Axes axes) const {
  if (axes.empty()) return *this;
  std::ranges::sort(axes);
  return then(ir::Reduce{kind, std::move(axes)});
}

Operand Operand::find(ir::Reduce::Kind extreme, int axis, bool takes_last) const {
  Axes order = axis_range(0, rank());
  std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
  ir::Dims sizes = shape();
  sizes[axis] = 1;
  return transpose(order)
      .then(ir::Find{extreme == ir::Reduce::Kind::kMin, takes_last})
      .reshape(sizes);
}

Operand Operand::combine(const ir::Combine& op, const Operand& y) const {
  return sibling(builder_->elementwise(op, {value_, y.value_}));
}

Operand Operand::flatten_from(int axis) const {
  ir::Dims flat = sizes_between(shape(), 0, axis);
  flat.push_back(ir::product(sizes_between(shape(), axis, rank())));
  return reshape(flat);
}

Operand Operand::reshape(ir::Dims shape) const {
  return sibling(builder_->reshape(value_, std::move(shape)));
}

Operand Operand::transpose(Axes order) const {
  return sibling(builder_->transpose(value_, std::move(order)));
}

Operand Operand::slice(int axis, ir::Slice::Axis range) const {
  return sibling(builder_->slice(value_, axis, std::move(range)));
}

Operand Operand::gather(int axis, const Operand& indices) const {
  return then(ir::Gather{axis}, {indices});
}

Operand Operand::broadcast(const ir::Dims& shape) const {
  return sibling(builder_->broadcast(value_, shape));
}

ir::Dim Operand::size(int axis) const {
  if (axis < 0 || axis >= rank()) throw malformed("{} has no axis {}", shape(), axis);
  return builder_->graph()[value_].type.shape[axis];
}

Operand Operand::to_channels_last() const { return sibling(builder_->to_channels_last(value_)); }

Operand Operand::to_channels_first() const { return sibling(builder_->to_channels_first(value_)); }

Operand Operand::squeeze(const Axes& axes) const {
  ir::Dims kept;
  for (int axis = 0; axis < rank(); ++axis) {
    if (!std::ranges::contains(axes, axis)) {
      kept.push_back(size(axis));
    } else if (size(axis).is_number() && size(axis) != 1) {
      throw malformed("axis {} of {} does not have size 1", axis, shape());
    }
  }
  return reshape(std::move(kept));
}

Operand Operand::unsqueeze(Axes axes) const {
  std::ranges::sort(axes);
  ir::Dims sizes = shape();
  for (const int axis : axes) {
    if (axis < 0 || axis > std::ssize(sizes))
      throw malformed("{} cannot get a new axis {}", shape(), axis);
    sizes.insert(sizes.begin() + axis, 1);
  }
  return reshape(std::move(sizes));
}

Operand stack(const std::vector<Operand>& parts, int axis) {
  std::vector<Operand> rest;
  for (const Operand& part : std::span(parts).subspan(1)) rest.push_back(part.unsqueeze({axis}));
  return parts.front().unsqueeze({axis}).then(ir::Concat{axis}, rest);
}

void expect_small_table(int64_t entries) {
  if (entries > kMaxTableEntries) {
    throw past_limit("it needs a table of {} entries, and the limit is {}", entries,
                     kMaxTableEntries);
  }
}

double largest_float(DType dtype) {
  constexpr double kLargestFloat16 = 65504;
  if (dtype == DType::kFloat16) return kLargestFloat16;
  return dtype == DType::kFloat32 ? std::numeric_limits<float>::max()
                                  : std::numeric_limits<double>::max();
}

Operand positions(ir::Builder& builder, int64_t count) {
  if (count > kMaxGeneratedElements)
    throw past_limit("a range may have {} elements, but has {}", kMaxGeneratedElements, count);
  const auto recipe = [count] {
    Tensor tensor(DType::kInt64, {count});
    const auto elements = tensor.values<int64_t>();
    std::ranges::iota(elements, int64_t{0});
    return tensor;
  };
  return {builder, builder.constant(ir::Constant(DType::kInt64, {count}, recipe))};
}

Operand positions_along(const Operand& x, int axis) {
  if (!x.size(axis).is_number()) {
    throw Deferred{};
  }
  return positions(x.builder(), x.size(axis).number()).unsqueeze(axis_range(1, x.rank() - axis));
}

}  // namespace swath::import
