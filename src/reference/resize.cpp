// Resize, one axis at a time, or for TFLite's bytes both at once.
#include <cmath>

#include "reference/families.h"
#include "reference/indexing.h"

namespace swath::reference {
namespace {

using ir::Resize;
using Sources = std::vector<Resize::Source>;

Sources sources_of(const Resize& op, int axis, int64_t inputs) {
  Sources sources(op.axes[axis].size.number());
  for (int64_t x = 0; Resize::Source& source : sources) source = op.source(axis, inputs, x++);
  return sources;
}

Tensor take_side(const Tensor& data, int axis, const Sources& sources, bool second) {
  std::vector<int64_t> places;
  for (const Resize::Source& source : sources)
    places.push_back(second ? source.second : source.first);
  return take(data, axis, places);
}

// `data` is float64, and so is the result.
Tensor interpolate(const Tensor& data, int axis, const Sources& sources) {
  Tensor result = take_side(data, axis, sources, false);
  const Tensor above = take_side(data, axis, sources, true);
  const std::span<double> lower = result.values<double>();
  const std::span<const double> upper = above.values<double>();
  const AroundAxis around(result.shape(), axis);
  for (int64_t run = 0; run < around.outer * around.size; ++run) {
    const double weight = sources[run % around.size].weight;
    if (weight == 0) continue;  // Zero times an infinity would be NaN.
    for (int64_t i = run * around.inner; i < (run + 1) * around.inner; ++i) {
      lower[i] = (1 - weight) * lower[i] + weight * upper[i];
    }
  }
  return result;
}

Tensor blend_bytes_in_float(const Resize& op, const Tensor& input, const Shape& shape) {
  const Sources rows = sources_of(op, 1, input.shape()[1]);
  const Sources columns = sources_of(op, 2, input.shape()[2]);
  const auto weight = [](const Resize::Source& source, bool second) {
    return second ? source.weight : 1 - source.weight;
  };
  std::vector<float> sums(checked_product(shape));
  for (const bool right : {false, true}) {
    for (const bool lower : {false, true}) {
      const auto taps =
          ir::widen<float>(take_side(take_side(input, 1, rows, lower), 2, columns, right));
      for (int64_t i = 0; i < std::ssize(sums); ++i) {
        const int64_t pixel = i / shape[3];
        sums[i] += taps[i] * weight(rows[pixel / shape[2] % shape[1]], lower) *
                   weight(columns[pixel % shape[2]], right);
      }
    }
  }
  for (float& sum : sums) sum += 0.5F;
  return ir::narrow(sums, input.dtype(), shape);
}

}  // namespace

Tensor compute(const Resize& op, Tensors inputs, const Shape& shape) {
  const Tensor& input = inputs[0];
  const bool is_linear = op.mode == Resize::Mode::kLinear;
  if (is_linear && input.dtype() == DType::kUInt8 && op.arithmetic == Resize::Arithmetic::kTflite)
    return blend_bytes_in_float(op, input, shape);
  Tensor result = is_linear ? compute(ir::Cast{DType::kFloat64}, inputs, input.shape()) : input;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (op.keeps(axis, input.shape()[axis])) continue;
    const Sources sources = sources_of(op, axis, input.shape()[axis]);
    result =
        is_linear ? interpolate(result, axis, sources) : take_side(result, axis, sources, false);
  }
  if (!is_linear) return result;
  if (ir::is_integer(input.dtype())) {
    for (double& value : result.values<double>()) {
      value = op.arithmetic == Resize::Arithmetic::kTfliteFixedPoint
                  ? std::round(value - ir::kSignOffset) + ir::kSignOffset
                  : std::nearbyint(value);
    }
  }
  return compute(ir::Cast{input.dtype()}, {&result, 1}, shape);
}

}  // namespace swath::reference
