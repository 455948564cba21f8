// Sizes that a model works out in floating point, restated in integers so that they stay symbolic.
#pragma once

#include <optional>

#include "import/operand.h"

namespace swath::import {

// floor(size * scale), with the product in float32.
ir::Dim scaled_size(const ir::Dim& size, float scale);

// `x` cast to the integer type `to` as a tensor of sizes, if it is computed from sizes by steps
// that do not round: exporters write int(floor(float(height) * 0.5)) for an interpolation. The
// result is the model's own as long as the numbers on the way fit the 24 bits of a float32.
std::optional<Operand> fold_float_sizes(const Operand& x, DType to);

}  // namespace swath::import
