// Resize, and Upsample, which it replaced.
#include <algorithm>
#include <array>
#include <cmath>

#include "import/float_sizes.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using Mapping = ir::Resize::Mapping;
using Mode = ir::Resize::Mode;
using Rounding = ir::Resize::Rounding;

Mode read_mode(Node& node) {
  return node.choice<Mode>(
      "mode",
      {{"nearest", Mode::kNearest}, {"linear", Mode::kLinear}, {"bilinear", Mode::kLinear}});
}

std::vector<ir::Resize::Axis> unchanged_axes(const Operand& x) {
  std::vector<ir::Resize::Axis> axes;
  for (const ir::Dim& size : x.shape()) axes.push_back({size, 1});
  return axes;
}

std::vector<ir::Resize::Axis> scaled_axes(const Operand& x, const Axes& axes,
                                          const std::vector<double>& scales) {
  expect_length("scales", scales.size(), axes.size());
  auto result = unchanged_axes(x);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto scale = static_cast<float>(scales[i]);
    result[axes[i]] = {scaled_size(x.size(axes[i]), scale), scale};
  }
  return result;
}

std::vector<ir::Resize::Axis> sized_axes(const Operand& x, const Axes& axes,
                                         const ir::Dims& sizes) {
  expect_length("sizes", sizes.size(), axes.size());
  auto result = unchanged_axes(x);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (sizes[i] != x.size(axes[i])) result[axes[i]] = {sizes[i]};
  }
  return result;
}

// Before opset 11 the mapping is fixed, and the nearest element is the one towards the start when
// enlarging, and towards the end when shrinking.
Operand resize_by_scales(Node& node, const std::vector<double>& scales) {
  const Operand x = node.input(0);
  const Mode mode = read_mode(node);
  const bool shrinks = std::ranges::any_of(scales, [](double scale) { return scale < 1; });
  const bool enlarges = std::ranges::any_of(scales, [](double scale) { return scale > 1; });
  if (mode == Mode::kNearest && shrinks && enlarges) {
    throw unsupported("scales on both sides of 1 are not supported before opset 11");
  }
  return x.then(ir::Resize{scaled_axes(x, axis_range(0, x.rank()), scales), mode,
                           Mapping::kAsymmetric, shrinks ? Rounding::kCeil : Rounding::kFloor});
}

Outputs upsample(Node& node) {
  if (node.opset() >= 9) return {resize_by_scales(node, node.known_numbers(1))};
  const auto scales = node.required<std::vector<float>>("scales");
  return {resize_by_scales(node, {scales.begin(), scales.end()})};
}

// Everything but the axes.
ir::Resize read_method(Node& node) {
  // These matter only to the cubic mode and to cropping.
  node.allow("cubic_coeff_a");
  node.allow("exclude_outside");
  node.allow("extrapolation_value");
  if (node.flag("antialias")) throw unsupported("antialias is not supported");
  node.choice<bool>("keep_aspect_ratio_policy", {{"stretch", true}});
  return {.mode = read_mode(node),
          .mapping = node.choice<Mapping>("coordinate_transformation_mode",
                                          {{"half_pixel", Mapping::kHalfPixel},
                                           {"pytorch_half_pixel", Mapping::kPytorchHalfPixel},
                                           {"align_corners", Mapping::kAlignCorners},
                                           {"asymmetric", Mapping::kAsymmetric}}),
          .rounding =
              node.choice<Rounding>("nearest_mode", {{"round_prefer_floor", Rounding::kHalfDown},
                                                     {"round_prefer_ceil", Rounding::kHalfUp},
                                                     {"floor", Rounding::kFloor},
                                                     {"ceil", Rounding::kCeil}})};
}

// ONNX's own tests align the last corner with the size before it is rounded down, and ONNX Runtime
// with the size after. Where the two are known to differ, neither answer can be trusted.
void expect_whole_sizes(const Operand& x, const ir::Resize& op) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!x.size(axis).is_number()) continue;
    const float size = static_cast<float>(x.size(axis).number()) * op.axes[axis].scale;
    if (size != std::floor(size)) {
      throw unsupported("align_corners is not supported with a scale that gives the size {}", size);
    }
  }
}

Outputs resize(Node& node) {
  if (node.opset() < 11) return {resize_by_scales(node, node.known_numbers(1))};
  const Operand x = node.input(0);
  const Shape listed = node.attribute<Shape>("axes").value_or(Shape{});
  const Axes axes = listed.empty() ? axis_range(0, x.rank())
                                   : resolve_axes({listed.begin(), listed.end()}, x.rank());
  // Before opset 13 an empty tensor stands for an input that is left out.
  const auto is_given = [&](int index) {
    return node.has_input(index) && ir::product(node.input(index).shape()) != 0;
  };
  if (is_given(2) == is_given(3)) throw malformed("exactly one of scales and sizes must be given");

  ir::Resize op = read_method(node);
  op.axes = is_given(2) ? scaled_axes(x, axes, node.known_numbers(2))
                        : sized_axes(x, axes, node.known_sizes(3));
  if (op.mapping == Mapping::kAlignCorners) expect_whole_sizes(x, op);
  return {x.then(std::move(op))};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"Resize", 10, resize},
    {"Upsample", 7, upsample},
});

}  // namespace

Family resizing_operators() { return kOperators; }

}  // namespace swath::import::onnx
