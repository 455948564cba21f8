// The scale and zero point that follow each quantised tensor among a node's inputs.

#pragma once

#include "import/onnx/node.h"

namespace swath::import::onnx {

// Input `index`, or if that is left out a zero of this type.
Operand zero_point_of(Node& node, int index, DType dtype);

// The scale at `index` and the zero point after it, as uint8, if they are single known numbers.
std::optional<ir::Combine::Port> known_port(Node& node, int index, DType dtype);

// With the scale at `index` and the zero point after it, one for the whole tensor.
Operand dequantized(Node& node, const Operand& x, int index);
Operand quantized(Node& node, const Operand& x, int index, DType to);

}  // namespace swath::import::onnx
