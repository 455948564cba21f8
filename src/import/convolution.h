// From the ways in which formats and callers state a convolution to the core operation.
#pragma once

#include <optional>

#include "import/operand.h"
#include "swath/conv.h"

namespace swath::import {

// From transposed weights [C, O / groups, taps...] to [O, C / groups, taps...].
Operand outputs_first(const Operand& weights, int64_t groups);

// Takes `total` elements off a transposed convolution's output. If that is negative, the output
// grows at its end, as output_padding makes it.
void crop_evenly(ir::WindowAxis& axis, int64_t total);

// The type of the input that these weights take, with a symbol for each size that is free.
ir::Type input_type(ir::Builder& builder, const ir::Constant& weights, const ConvForm& form);

// All of a library call, from its input to its output.
Operand convolve(const Operand& x, const ir::Constant& weights,
                 const std::optional<ir::Constant>& bias, const ConvForm& form);

}  // namespace swath::import
