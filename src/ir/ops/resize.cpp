// Type and text of Resize.
#include <cmath>

#include "base/errors.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {

Type result_type(const Resize& op, Types inputs) {
  const Type& data = sole_input(inputs);
  if (op.mode == Resize::Mode::kLinear) expect_number(data);
  expect_entry_count(op.axes.size(), data);
  Type result = data;
  for (int axis = 0; axis < data.rank(); ++axis) {
    const auto& [size, scale] = op.axes[axis];
    if (!std::isfinite(scale) || scale < 0) {
      throw malformed("expected a positive scale for axis {}, but got {}", axis, scale);
    }
    if (data.shape[axis] == 0 && differ(size, 0)) {
      throw malformed("axis {} of {} is empty, and cannot be resized to {}", axis, data.shape,
                      size);
    }
    result.shape[axis] = size;
  }
  return result;
}

std::string text_of(const Resize& op) {
  Attributes attributes;
  attributes.add_each("sizes", op.axes, &Resize::Axis::size);
  attributes.add_each_if_set("scales", op.axes, &Resize::Axis::scale);
  attributes.add("mapping", name_among(op.mapping, {"half_pixel", "pytorch_half_pixel",
                                                    "align_corners", "asymmetric"}));
  if (op.mode == Resize::Mode::kLinear) return attributes.after("resize_linear");
  attributes.add("rounding", name_among(op.rounding, {"half_down", "half_up", "floor", "ceil"}));
  return attributes.after("resize_nearest");
}

}  // namespace swath::ir
