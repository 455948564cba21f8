#include "import/quantized.h"

#include "base/errors.h"
#include "ir/elements.h"

namespace swath::import {
namespace {

using enum Function;
using Kind = ir::Reduce::Kind;

// A range this small is as good as none, and can still be divided by.
constexpr double kLeastRange = 1e-30;

Operand like(const Operand& x, DType dtype, double number) {
  return {x.builder(), x.builder().full(dtype, Shape(x.rank(), 1), number)};
}

void expect_bytes(const Operand& x) {
  if (!ir::is_byte(x.dtype()))
    throw malformed("expected int8 or uint8, but got {}", name_of(x.dtype()));
}

}  // namespace

Operand as_unsigned(const Operand& x) {
  expect_bytes(x);
  return x.dtype() == DType::kUInt8 ? x : x.then(ir::Lookup::flip_sign(DType::kUInt8));
}

Operand from_unsigned(const Operand& x, DType dtype) {
  return dtype == DType::kInt8 ? x.then(ir::Lookup::flip_sign(dtype)) : x;
}

int unsigned_zero_point(int64_t zero_point, DType dtype) {
  if (!ir::is_byte(dtype)) throw malformed("expected int8 or uint8, but got {}", name_of(dtype));
  const int64_t moved = checked_add(zero_point, dtype == DType::kInt8 ? ir::kSignOffset : 0);
  if (!ir::kByteValues.contains(moved))
    throw malformed("{} is outside the range of {}", zero_point, name_of(dtype));
  return static_cast<int>(moved);
}

Operand quantize(const Operand& x, float scale, int zero_point, bool ties_away, DType to) {
  return x.then(ir::Quantize{ties_away},
                {like(x, DType::kFloat32, scale), like(x, to, zero_point)});
}

Operand dequantize(const Operand& x, float scale, int zero_point) {
  return x.then(ir::Dequantize{},
                {like(x, DType::kFloat32, scale), like(x, x.dtype(), zero_point)});
}

Operand convolve_integers(const Operand& x, const Operand& zero_points, ir::Conv op,
                          const IntegerWeights& weights, const std::optional<Operand>& bias) {
  const auto as_vector = [](const Operand& list) {
    return list.reshape({ir::product(list.shape())});
  };
  if (zero_points.dtype() != x.dtype()) {
    throw malformed("the data is {}, but its zero point is {}", name_of(x.dtype()),
                    name_of(zero_points.dtype()));
  }
  const ir::Dims filters{weights.values.size(0)};
  op.is_integer = true;
  return as_unsigned(x).then(
      std::move(op),
      {weights.values, bias ? *bias : x.integer(0).cast(DType::kInt32).broadcast(filters),
       as_unsigned(as_vector(zero_points)),
       as_vector(weights.zero_points).cast(DType::kInt32).broadcast(filters)});
}

Operand convolve_hybrid(const Operand& x, const ir::Conv& op, const IntegerWeights& weights,
                        const std::vector<float>& weight_scales, bool is_asymmetric) {
  const auto to_bytes = [](const Operand& steps) {
    return quantize(steps, 1, ir::kSignOffset, /*ties_away=*/true);
  };
  const Axes image = axis_range(1, x.rank());
  const auto at_least = [&](const Operand& value, double low) {
    return value.apply(kMaximum, x.scalar(low));
  };
  const Operand most = x.reduce(Kind::kMax, image);
  const Operand negated = x.reduce(Kind::kMin, image).apply(kNegate);
  const Operand below = is_asymmetric ? at_least(negated, 0) : negated;
  const Operand range = at_least(
      is_asymmetric ? at_least(most, 0) + below : most.apply(kMaximum, below), kLeastRange);
  const Operand scale = range / (is_asymmetric ? 255 : 127);
  const Operand zero_points =
      to_bytes(is_asymmetric ? below / scale - x.scalar(ir::kSignOffset) : x.scalar(0));
  const Operand steps =
      is_asymmetric ? x * (x.scalar(1) / scale) + dequantize(zero_points, 1, ir::kSignOffset)
                    : x * (x.scalar(127) / range);
  const Operand sums = convolve_integers(to_bytes(steps), zero_points, op, weights, std::nullopt);
  const Operand factors =
      x.table({std::ssize(weight_scales)}, weight_scales).broadcast({sums.shape().back()});
  return sums.then(ir::Dequantize{}, {scale, like(sums, DType::kInt32, 0)}) * factors;
}

bool hybrid_is_asymmetric(const std::vector<float>& weight_scales, int64_t groups) {
  return groups > 1 ||
         std::ranges::adjacent_find(weight_scales, std::not_equal_to()) != weight_scales.end();
}

}  // namespace swath::import
