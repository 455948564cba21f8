#include "reference/integers.h"

#include <cmath>

#include "reference/families.h"
#include "reference/indexing.h"

namespace swath::reference {
namespace {

int64_t finish(int64_t scaled, const ir::Requantization& rule) {
  return std::clamp<int64_t>(scaled + rule.zero_point, rule.low, rule.high);
}

int64_t nearest(float x) { return ir::cast_element<std::int32_t>(std::nearbyint(x)); }

// As the type's own arithmetic would round it.
double rounded_to(DType dtype, double x) {
  if (dtype == DType::kFloat16) return static_cast<Float16>(x);
  return dtype == DType::kFloat32 ? static_cast<float>(x) : x;
}

int64_t combine(const ir::Combine& op, int64_t x, int64_t y) {
  const auto& [first, second] = op.terms;
  if (op.is_float_sum()) {
    const float part = std::fma(static_cast<float>(y), second.factor, op.offset);
    return finish(nearest(std::fma(static_cast<float>(x), first.factor, part)), op.result);
  }
  x -= first.zero_point;
  y -= second.zero_point;
  if (op.function == Function::kMultiply) return requantize(x * y, op.result);
  x = scale(x << ir::Combine::kHeadroom, first.multiplier, op.result.rounding);
  y = scale(y << ir::Combine::kHeadroom, second.multiplier, op.result.rounding);
  return requantize(op.function == Function::kAdd ? x + y : x - y, op.result);
}

}  // namespace

int64_t scale(int64_t x, ir::FixedPoint by, Rounding rounding) {
  const auto [multiplier, shift] = by;
  const __int128 product = static_cast<__int128>(x) * multiplier;
  if (rounding == Rounding::kTfliteSingle) {
    return static_cast<int64_t>((product + (int64_t{1} << (30 - shift))) >> (31 - shift));
  }
  const auto high = static_cast<int64_t>(((product << std::max(shift, 0)) + (1 << 30)) >> 31);
  const int64_t divisor = int64_t{1} << std::max(-shift, 0);
  return (high + (high < 0 ? -divisor : divisor) / 2) / divisor;
}

int64_t requantize(int64_t sum, const ir::Requantization& rule, int64_t channel) {
  const auto wrapped = static_cast<std::int32_t>(sum);
  const int64_t index = rule.size() == 1 ? 0 : channel;
  return finish(rule.rounding == Rounding::kOnnx
                    ? nearest(static_cast<float>(wrapped) * rule.factors[index])
                    : scale(wrapped, rule.multipliers[index], rule.rounding),
                rule);
}

Tensor compute(const ir::Quantize& op, Tensors inputs, const Shape& shape) {
  std::vector<double> values = ir::widen<double>(inputs[0]);
  const std::vector<double> scales = widen_to<double>(inputs[1], shape);
  const std::vector<double> zero_points = widen_to<double>(inputs[2], shape);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double steps = rounded_to(inputs[0].dtype(), values[i] / scales[i]);
    const double rounded = op.ties_away ? std::round(steps) : std::nearbyint(steps);
    values[i] = (std::isnan(steps) ? 0 : rounded) + zero_points[i];
  }
  return ir::narrow(values, inputs[2].dtype(), shape);
}

Tensor compute(const ir::Dequantize& /*op*/, Tensors inputs, const Shape& shape) {
  std::vector<double> values = ir::widen<double>(inputs[0]);
  const std::vector<double> scales = widen_to<double>(inputs[1], shape);
  const std::vector<double> zero_points = widen_to<double>(inputs[2], shape);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(values[i] - zero_points[i]) * scales[i];
  }
  return ir::narrow(values, inputs[1].dtype(), shape);
}

Tensor compute(const ir::Lookup& op, Tensors inputs, const Shape& shape) {
  Tensor result(op.to, shape);
  const auto* const input = static_cast<const std::uint8_t*>(inputs[0].data());
  std::transform(input, input + result.size(), static_cast<std::uint8_t*>(result.data()),
                 [&](std::uint8_t bits) { return op.table[bits]; });
  return result;
}

Tensor compute(const ir::Combine& op, Tensors inputs, const Shape& shape) {
  std::vector<int64_t> values = widen_to<int64_t>(inputs[0], shape);
  std::ranges::transform(values, widen_to<int64_t>(inputs[1], shape), values.begin(),
                         [&](int64_t x, int64_t y) { return combine(op, x, y); });
  return ir::narrow(values, DType::kUInt8, shape);
}

}  // namespace swath::reference
