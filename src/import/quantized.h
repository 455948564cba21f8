// Quantised arithmetic that the formats and the library call share.

#pragma once

#include "import/operand.h"

namespace swath::import {

// The core computes on uint8. These move an int8 there and back, with its zero point.
Operand as_unsigned(const Operand& x);
Operand from_unsigned(const Operand& x, DType dtype);
int unsigned_zero_point(int64_t zero_point, DType dtype);

// With one scale and zero point.
Operand quantize(const Operand& x, float scale, int zero_point, bool ties_away,
                 DType to = DType::kUInt8);
Operand dequantize(const Operand& x, float scale, int zero_point);

struct IntegerWeights {
  Operand values;       // int8 or uint8, as [O, C / groups, taps...].
  Operand zero_points;  // Integers: one, or one for each filter.
};

// `x` is channels-last int8 or uint8, with a zero point of its type for each image or one for all.
// The result is int32, or uint8 if `op` has a requantisation.
Operand convolve_integers(const Operand& x, const Operand& zero_points, ir::Conv op,
                          const IntegerWeights& weights, const std::optional<Operand>& bias);

// Quantises each image of a float32 `x`, and gives float32 without a bias.
Operand convolve_hybrid(const Operand& x, const ir::Conv& op, const IntegerWeights& weights,
                        const std::vector<float>& weight_scales, bool is_asymmetric);

// What TFLite chooses for a convolution.
bool hybrid_is_asymmetric(const std::vector<float>& weight_scales, int64_t groups);

}  // namespace swath::import
