// Types and text of the operations that rearrange elements.
#include <algorithm>
#include <ranges>

#include "base/errors.h"
#include "ir/elements.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {
namespace {

void check_slice(const Slice::Axis& range, int axis, const Type& data) {
  if (range.step == 0) throw malformed("the step on axis {} is zero", axis);
  const Dim& size = data.shape[axis];
  if (!range.start.is_number() || !range.size.is_number() || !size.is_number()) return;
  if (range.size.number() <= 0) return;
  const __int128 first = range.start.number();
  const __int128 last = first + static_cast<__int128>(range.size.number() - 1) * range.step;
  if (std::min(first, last) < 0 || std::max(first, last) >= size.number()) {
    throw malformed("{} elements from {} in steps of {} do not fit in axis {} of {}", range.size,
                    range.start, range.step, axis, data.shape);
  }
}

void check_padding(Pad::Mode mode, const Dim& amount, int axis, const Type& data) {
  if (is_negative(amount)) throw malformed("the padding {} on axis {} is negative", amount, axis);
  const Dim& size = data.shape[axis];
  if (mode == Pad::Mode::kConstant || !differ(amount, 0) || !size.is_number()) return;
  if (size == 0) throw malformed("axis {} of {} has no element to pad with", axis, data.shape);
  if (mode == Pad::Mode::kReflect && amount.number() >= size.number()) {
    throw malformed("reflection can pad axis {} of {} by at most {}, but the padding is {}", axis,
                    data.shape, size - 1, amount);
  }
}

}  // namespace

Type result_type(const Reshape& op, Types inputs) {
  const Type& data = sole_input(inputs);
  const Dim before = product(data.shape);
  const Dim after = product(op.shape);
  if (differ(before, after)) {
    throw malformed("cannot reshape {} to {}: {} elements are not {}", data.shape, op.shape, before,
                    after);
  }
  return {data.dtype, op.shape};
}

Type result_type(const Transpose& op, Types inputs) {
  const Type& data = sole_input(inputs);
  if (!std::ranges::is_permutation(op.order, std::views::iota(0, data.rank()))) {
    throw malformed("expected each axis of {} once, but got the order {}", data.shape, op.order);
  }
  Type result = data;
  for (int axis = 0; axis < data.rank(); ++axis) result.shape[axis] = data.shape[op.order[axis]];
  return result;
}

Type result_type(const Slice& op, Types inputs) {
  const Type& data = sole_input(inputs);
  expect_entry_count(op.axes.size(), data);
  Type result = data;
  for (int axis = 0; axis < data.rank(); ++axis) {
    check_slice(op.axes[axis], axis, data);
    result.shape[axis] = op.axes[axis].size;
  }
  return result;
}

Type result_type(const Broadcast& op, Types inputs) {
  const Type& data = sole_input(inputs);
  if (!can_broadcast(data.shape, op.shape)) {
    throw malformed("cannot broadcast {} to {}", data.shape, op.shape);
  }
  return {data.dtype, op.shape};
}

Type result_type(const Concat& op, Types inputs) {
  if (inputs.empty()) throw malformed("expected at least 1 input, but got 0");
  Type result = inputs[0];
  expect_axis(op.axis, result);
  for (const Type& input : inputs.subspan(1)) {
    expect_same_dtype(inputs[0], input);
    expect_same_rank(inputs[0].shape, input.shape);
    for (int axis = 0; axis < result.rank(); ++axis) {
      Dim& size = result.shape[axis];
      if (axis == op.axis) {
        size = size + input.shape[axis];
      } else if (differ(size, input.shape[axis])) {
        throw malformed("cannot join {} and {} along axis {}: they differ on axis {}",
                        inputs[0].shape, input.shape, op.axis, axis);
      } else if (input.shape[axis].is_number()) {
        size = input.shape[axis];
      }
    }
  }
  return result;
}

Type result_type(const Pad& op, Types inputs) {
  const Type& data = sole_input(inputs);
  expect_entry_count(op.axes.size(), data);
  Type result = data;
  for (int axis = 0; axis < data.rank(); ++axis) {
    const auto& [begin, end] = op.axes[axis];
    check_padding(op.mode, begin, axis, data);
    check_padding(op.mode, end, axis, data);
    result.shape[axis] = begin + data.shape[axis] + end;
  }
  return result;
}

Type result_type(const Gather& op, Types inputs) {
  expect_input_count(inputs, 2);
  const Type& indices = inputs[1];
  if (!is_index(indices.dtype)) {
    throw malformed("expected int32 or int64 indices, but got {}", indices.to_string());
  }
  Type result = inputs[0];
  expect_axis(op.axis, result);
  if (result.shape[op.axis] == 0 && differ(product(indices.shape), 0)) {
    throw malformed("axis {} of {} has no element to gather", op.axis, result.shape);
  }
  const auto place = result.shape.erase(result.shape.begin() + op.axis);
  result.shape.insert(place, indices.shape.begin(), indices.shape.end());
  return result;
}

int64_t resolve_index(int64_t index, int64_t size) {
  if (index < -size || index >= size) {
    throw bad_argument("the index {} is outside an axis of size {}", index, size);
  }
  return index < 0 ? index + size : index;
}

Type result_type(const DimTensor& op, Types inputs) {
  expect_input_count(inputs, 0);
  Type result = type_of(op.dtype, op.shape);
  if (!is_integer(op.dtype)) throw malformed("sizes are integers, but got {}", result.to_string());
  if (checked_product(op.shape) != std::ssize(op.elements)) {
    throw malformed("the shape {} does not hold the elements {}", op.shape, op.elements);
  }
  return result;
}

std::string text_of(const Reshape& op) { return formatted("reshape{{shape={}}}", op.shape); }
std::string text_of(const Transpose& op) { return formatted("transpose{{order={}}}", op.order); }
std::string text_of(const Broadcast& op) { return formatted("broadcast{{shape={}}}", op.shape); }
std::string text_of(const Concat& op) { return formatted("concat{{axis={}}}", op.axis); }
std::string text_of(const Gather& op) { return formatted("gather{{axis={}}}", op.axis); }
std::string text_of(const DimTensor& op) { return formatted("dims{{elements={}}}", op.elements); }

std::string text_of(const Slice& op) {
  Attributes attributes;
  attributes.add_each("starts", op.axes, &Slice::Axis::start);
  attributes.add_each("sizes", op.axes, &Slice::Axis::size);
  attributes.add_each_if_set("steps", op.axes, &Slice::Axis::step);
  return attributes.after("slice");
}

std::string text_of(const Pad& op) {
  Attributes attributes;
  attributes.add_each("begin", op.axes, &Pad::Axis::begin);
  attributes.add_each("end", op.axes, &Pad::Axis::end);
  if (op.mode == Pad::Mode::kConstant) {
    attributes.add("value", op.value);
  } else {
    attributes.add("mode", name_among(op.mode, {"constant", "edge", "reflect", "wrap"}));
  }
  return attributes.after("pad");
}

}  // namespace swath::ir
