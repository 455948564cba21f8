// Resize, and Upsample, which it replaced.
#include <algorithm>
#include <array>
#include <cmath>

#include "import/float_sizes.h"
#include "import/onnx/operators.h"
#include "import/resample.h"

namespace swath::import::onnx {
namespace {

using Mapping = ir::Resize::Mapping;
using Rounding = ir::Resize::Rounding;

ir::Resize::Mode read_mode(Node& node) {
  using enum ir::Resize::Mode;
  return node.choice<ir::Resize::Mode>(
      "mode", {{"nearest", kNearest}, {"linear", kLinear}, {"bilinear", kLinear}});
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
  Operand x = node.input(0);
  const ir::Resize::Mode mode = read_mode(node);
  for (const Rounding rounding : {Rounding::kCeil, Rounding::kFloor}) {
    std::vector<double> part = scales;
    std::ranges::replace_if(
        part, [&](double scale) { return (scale < 1) != (rounding == Rounding::kCeil); }, 1);
    if (std::ranges::count(part, 1) == x.rank()) continue;
    x = x.then(ir::Resize{scaled_axes(x, axis_range(0, x.rank()), part), mode, Mapping::kAsymmetric,
                          rounding});
  }
  return x;
}

Outputs upsample(Node& node) {
  if (node.opset() >= 9) return {resize_by_scales(node, node.known_numbers(1))};
  const auto scales = node.required<std::vector<float>>("scales");
  return {resize_by_scales(node, {scales.begin(), scales.end()})};
}

double fixed_size(const ir::Dim& size) {
  if (!size.is_number()) throw Deferred{};
  expect_small_table(size.number());
  if (size.number() < 1) throw malformed("cannot resize from or to the size {}", size);
  return static_cast<double>(size.number());
}

// Sizes with one scale for all of `axes`, so that the result fits inside `sizes` or covers them.
std::vector<ir::Resize::Axis> proportional_axes(const Operand& x, const Axes& axes,
                                                const Shape& sizes, bool covers) {
  expect_length("sizes", sizes.size(), axes.size());
  if (axes.empty()) return {};
  std::vector<double> scales;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    scales.push_back(static_cast<double>(sizes[i]) / fixed_size(x.size(axes[i])));
  }
  const double scale = covers ? std::ranges::max(scales) : std::ranges::min(scales);
  auto result = unchanged_axes(x);
  for (const int axis : axes) {
    const auto size = static_cast<int64_t>(std::llround(scale * fixed_size(x.size(axis))));
    result[axis] = {size, static_cast<float>(scale)};
  }
  return result;
}

std::vector<ir::Resize::Axis> read_axes(Node& node, const Axes& axes) {
  const Operand x = node.input(0);
  // Before opset 13 an empty tensor stands for an input that is left out.
  const auto is_given = [&](int index) {
    return node.has_input(index) && ir::product(node.input(index).shape()) != 0;
  };
  if (is_given(2) == is_given(3)) throw malformed("exactly one of scales and sizes must be given");
  const auto covers = node.choice<std::optional<bool>>(
      "keep_aspect_ratio_policy",
      {{"stretch", std::nullopt}, {"not_larger", false}, {"not_smaller", true}});
  if (is_given(2)) return scaled_axes(x, axes, node.known_numbers(2));
  return covers ? proportional_axes(x, axes, node.known_integers(3), *covers)
                : sized_axes(x, axes, node.known_sizes(3));
}

// A mapping that the core Resize has, or a variant of one.
struct Placement {
  Mapping mapping;
  bool is_symmetric = false;  // Centers the output where rounding has shortened it.
  bool crops = false;         // Aligns the corners with those of a region.
};

Placement read_placement(Node& node) {
  return node.choice<Placement>(
      "coordinate_transformation_mode",
      {{"half_pixel", {Mapping::kHalfPixel}},
       {"half_pixel_symmetric", {.mapping = Mapping::kHalfPixel, .is_symmetric = true}},
       {"pytorch_half_pixel", {Mapping::kPytorchHalfPixel}},
       {"align_corners", {Mapping::kAlignCorners}},
       {"tf_crop_and_resize", {.mapping = Mapping::kAlignCorners, .crops = true}},
       {"asymmetric", {Mapping::kAsymmetric}}});
}

Filter read_filter(Node& node, bool crops) {
  Filter filter{.rounding = node.choice<Rounding>("nearest_mode",
                                                  {{"round_prefer_floor", Rounding::kHalfDown},
                                                   {"round_prefer_ceil", Rounding::kHalfUp},
                                                   {"floor", Rounding::kFloor},
                                                   {"ceil", Rounding::kCeil}}),
                .excludes_outside = node.flag("exclude_outside")};
  const double coefficient = node.real("cubic_coeff_a", -0.75F);
  const double outside_value = node.real("extrapolation_value", 0);
  if (node.attribute<std::string>("mode") == "cubic") {
    filter.cubic_coefficient = coefficient;
  } else {
    filter.mode = read_mode(node);
  }
  if (crops) filter.outside_value = outside_value;
  return filter;
}

struct Extent {
  double input;
  double output;
  double scale;
  double crop_start = 0;  // As fractions of the input.
  double crop_end = 1;
};

Grid grid_of(const Placement& placement, const Extent& extent) {
  const auto [input, output, scale, crop_start, crop_end] = extent;
  const auto size = static_cast<int64_t>(output);
  const Mapping mapping = placement.mapping;
  if (placement.crops && size == 1) return {1, (crop_start + crop_end) / 2 * (input - 1)};
  if (mapping != Mapping::kHalfPixel && size == 1) return {1, 0};
  if (mapping == Mapping::kAsymmetric) return {size, 0, 1 / scale};
  if (mapping == Mapping::kAlignCorners) {
    return {size, crop_start * (input - 1), (crop_end - crop_start) * (input - 1) / (output - 1)};
  }
  const double shift = placement.is_symmetric ? (input - output / scale) / 2 : 0;
  return {size, shift + 0.5 / scale - 0.5, 1 / scale};
}

Operand resize_by_tables(Node& node, const Axes& axes, const std::vector<ir::Resize::Axis>& targets,
                         const Placement& placement, Filter filter) {
  Operand x = node.input(0);
  const std::vector<double> region =
      placement.crops ? node.known_numbers(1) : std::vector<double>{};
  if (placement.crops) expect_length("roi", region.size(), 2 * axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto& [size, scale] = targets[axes[i]];
    const double start = placement.crops ? region[i] : 0;
    const double end = placement.crops ? region[axes.size() + i] : 1;
    if (scale == 1 && start == 0 && end == 1) continue;
    const double input = fixed_size(x.size(axes[i]));
    const double output = fixed_size(size);
    const Extent extent{input, output, scale != 0 ? scale : output / input, start, end};
    if (node.flag("antialias")) filter.stretch = std::max(1.0, 1 / extent.scale);
    x = resample(x, axes[i], grid_of(placement, extent), filter);
  }
  return x;
}

Outputs resize(Node& node) {
  if (node.opset() < 11) return {resize_by_scales(node, node.known_numbers(1))};
  const Operand x = node.input(0);
  const Shape listed = node.attribute<Shape>("axes").value_or(Shape{});
  const Axes axes = listed.empty() ? axis_range(0, x.rank())
                                   : resolve_axes({listed.begin(), listed.end()}, x.rank());
  const Placement placement = read_placement(node);
  const Filter filter = read_filter(node, placement.crops);
  ir::Resize op{read_axes(node, axes), filter.mode, placement.mapping, filter.rounding};
  const bool is_plain = !node.flag("antialias") && !filter.cubic_coefficient &&
                        !placement.is_symmetric && !placement.crops;
  return {is_plain ? x.then(std::move(op))
                   : resize_by_tables(node, axes, op.axes, placement, filter)};
}

constexpr auto kResizingOperators = std::to_array<Operator>({
    {"Resize", 10, resize},
    {"Upsample", 7, upsample},
});

}  // namespace

Family resizing_operators() { return kResizingOperators; }

}  // namespace swath::import::onnx
