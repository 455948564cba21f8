// Type, text and geometry of Resize.
#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {

namespace {

using enum Resize::Mapping;

// In float, step for step as ONNX Runtime has it: whether a position lands on a tie or beside it
// decides which element is nearest.
float onnx_position(const Resize& op, float x, float scale, float inputs, float outputs) {
  if (scale == 0) scale = outputs / inputs;
  if (op.mapping == kAsymmetric) return x / scale;
  if (op.mapping != kHalfPixel && outputs == 1) return 0;
  return op.mapping == kAlignCorners ? x * (inputs - 1) / (outputs - 1) : (x + 0.5F) / scale - 0.5F;
}

float tflite_position(const Resize& op, int64_t x, int64_t inputs, int64_t outputs) {
  if (op.mapping == kAlignCorners && outputs > 1) {
    --inputs;
    --outputs;
  }
  if (op.arithmetic == Resize::Arithmetic::kTfliteFixedPoint) {
    constexpr int64_t kOne = 1024;
    const int64_t step = (kOne * inputs + outputs / 2) / outputs;
    return static_cast<float>(x * step + (op.mapping == kHalfPixel ? step / 2 - kOne / 2 : 0)) /
           kOne;
  }
  const float shift = op.mapping == kHalfPixel ? 0.5F : 0;
  return (static_cast<float>(x) + shift) *
             (static_cast<float>(inputs) / static_cast<float>(outputs)) -
         shift;
}

}  // namespace

Resize::Source Resize::source(int axis, int64_t inputs, int64_t output) const {
  const int64_t outputs = axes[axis].size.number();
  const float position =
      std::clamp(arithmetic == Arithmetic::kOnnx
                     ? onnx_position(*this, static_cast<float>(output), axes[axis].scale,
                                     static_cast<float>(inputs), static_cast<float>(outputs))
                     : tflite_position(*this, output, inputs, outputs),
                 0.0F, static_cast<float>(inputs - 1));
  const int64_t below = std::min(static_cast<int64_t>(position), inputs - 1);
  const float excess = position - std::floor(position);
  const int64_t above = excess > 0 ? below + 1 : below;
  if (mode == Mode::kLinear) return {below, above, excess};
  const bool goes_up = rounding == Rounding::kCeil ||
                       (rounding == Rounding::kHalfUp && excess >= 0.5F) ||
                       (rounding == Rounding::kHalfDown && excess > 0.5F);
  return {goes_up ? above : below, goes_up ? above : below};
}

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
