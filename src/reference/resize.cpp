// Resize, one axis at a time.
//
// Coordinates are worked out in float, step for step as ONNX Runtime does: whether one lands on a
// tie or beside it decides which element is nearest.
#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/families.h"
#include "reference/indexing.h"

namespace swath::reference {
namespace {

using ir::Resize;

bool is_unchanged(const Resize::Axis& axis, int64_t input_size) {
  return axis.size == input_size && (axis.scale == 0 || axis.scale == 1);
}

float source_coordinate(Resize::Mapping mapping, float x, float scale, float input, float output) {
  using enum Resize::Mapping;
  if (mapping == kAsymmetric) return x / scale;
  if (mapping != kHalfPixel && output == 1) return 0;
  if (mapping == kAlignCorners) return x * (input - 1) / (output - 1);
  return (x + 0.5F) / scale - 0.5F;
}

// Where each output lies in the input, moved to its edge if outside.
std::vector<double> source_coordinates(const Resize& op, int axis, int64_t input_size) {
  std::vector<double> coordinates(op.axes[axis].size.number());
  const auto input = static_cast<float>(input_size);
  const auto output = static_cast<float>(coordinates.size());
  const float scale = op.axes[axis].scale != 0 ? op.axes[axis].scale : output / input;
  for (std::size_t x = 0; x < coordinates.size(); ++x) {
    const double source =
        source_coordinate(op.mapping, static_cast<float>(x), scale, input, output);
    coordinates[x] = std::clamp(source, 0.0, static_cast<double>(input_size - 1));
  }
  return coordinates;
}

double round_to_element(Resize::Rounding rounding, double coordinate) {
  using enum Resize::Rounding;
  if (rounding == kHalfDown) return std::ceil(coordinate - 0.5);
  if (rounding == kHalfUp) return std::floor(coordinate + 0.5);
  return rounding == kFloor ? std::floor(coordinate) : std::ceil(coordinate);
}

Tensor take_rounded(const Tensor& data, int axis, const std::vector<double>& coordinates,
                    Resize::Rounding rounding) {
  std::vector<int64_t> sources;
  sources.reserve(coordinates.size());
  for (const double coordinate : coordinates) {
    sources.push_back(static_cast<int64_t>(round_to_element(rounding, coordinate)));
  }
  return take(data, axis, sources);
}

// `data` is float64, and so is the result.
Tensor interpolate(const Tensor& data, int axis, const std::vector<double>& coordinates) {
  Tensor result = take_rounded(data, axis, coordinates, Resize::Rounding::kFloor);
  const Tensor above = take_rounded(data, axis, coordinates, Resize::Rounding::kCeil);
  const std::span<double> lower = result.values<double>();
  const std::span<const double> upper = above.values<double>();
  const AroundAxis around(result.shape(), axis);
  for (int64_t run = 0; run < around.outer * around.size; ++run) {
    const double coordinate = coordinates[run % around.size];
    const double weight = coordinate - std::floor(coordinate);
    if (weight == 0) continue;  // Zero times an infinity would be NaN.
    for (int64_t i = run * around.inner; i < (run + 1) * around.inner; ++i) {
      lower[i] = (1 - weight) * lower[i] + weight * upper[i];
    }
  }
  return result;
}

}  // namespace

Tensor compute(const Resize& op, Tensors inputs, const Shape& shape) {
  const Tensor& input = inputs[0];
  const bool is_linear = op.mode == Resize::Mode::kLinear;
  Tensor result = is_linear ? compute(ir::Cast{DType::kFloat64}, inputs, input.shape()) : input;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (is_unchanged(op.axes[axis], input.shape()[axis])) continue;
    const std::vector<double> coordinates = source_coordinates(op, axis, input.shape()[axis]);
    result = is_linear ? interpolate(result, axis, coordinates)
                       : take_rounded(result, axis, coordinates, op.rounding);
  }
  if (!is_linear) return result;
  if (ir::is_integer(input.dtype())) {
    for (double& value : result.values<double>()) value = std::nearbyint(value);
  }
  return compute(ir::Cast{input.dtype()}, {&result, 1}, shape);
}

}  // namespace swath::reference
