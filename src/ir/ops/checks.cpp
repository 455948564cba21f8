#include "ir/ops/checks.h"

#include <algorithm>

#include "base/element.h"
#include "base/errors.h"
#include "ir/elements.h"

namespace swath::ir {

bool can_broadcast(const Dims& from, const Dims& to) {
  return std::ranges::equal(from, to,
                            [](const Dim& a, const Dim& b) { return a == 1 || !differ(a, b); });
}

Dims broadcast_axes(const Dims& a, const Dims& b, std::size_t axis_count) {
  expect_same_rank(a, b);
  Dims result(axis_count);
  for (std::size_t axis = 0; axis < axis_count; ++axis) {
    if (differ(a[axis], b[axis]) && a[axis] != 1 && b[axis] != 1) {
      throw malformed("the shapes {} and {} cannot be broadcast together", a, b);
    }
    result[axis] = broadcast(a[axis], b[axis]);
  }
  return result;
}

void expect_input_count(std::span<const Type> inputs, std::size_t count) {
  if (inputs.size() != count) {
    throw malformed("expected {} input{}, but got {}", count, count == 1 ? "" : "s", inputs.size());
  }
}

const Type& sole_input(std::span<const Type> inputs) {
  expect_input_count(inputs, 1);
  return inputs[0];
}

void expect_float(const Type& type) {
  if (!is_float(type.dtype)) {
    throw malformed("expected floating-point elements, but got {}", type.to_string());
  }
}

void expect_number(const Type& type) {
  if (type.dtype == DType::kBool) throw malformed("expected numbers, but got {}", type.to_string());
}

void expect_same_dtype(const Type& a, const Type& b) {
  if (a.dtype != b.dtype) {
    throw malformed("expected one element type, but got {} and {}", a.to_string(), b.to_string());
  }
}

void expect_same_rank(const Dims& a, const Dims& b) {
  if (a.size() != b.size()) {
    throw malformed("expected equal ranks, but got the shapes {} and {}", a, b);
  }
}

void expect_axis(int axis, const Type& type) {
  if (axis < 0 || axis >= type.rank()) {
    throw malformed("the shape {} has no axis {}", type.shape, axis);
  }
}

void expect_entry_count(std::size_t count, const Type& type) {
  if (count != type.shape.size()) {
    throw malformed("expected an entry for each axis of {}, but got {}", type.shape, count);
  }
}

void expect_bytes(const Type& type) {
  if (!is_byte(type.dtype)) throw malformed("expected int8 or uint8, but got {}", type.to_string());
}

void expect_dtype(const Type& type, DType dtype) {
  if (type.dtype != dtype)
    throw malformed("expected {}, but got {}", name_of(dtype), type.to_string());
}

}  // namespace swath::ir
