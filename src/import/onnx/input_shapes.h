// Shape inference backwards: what the weights of a graph's first layers say about its inputs.
#pragma once

#include "import/onnx/wiring.h"

namespace swath::import::onnx {

// Fills in the ranks and channels that the inputs must have, where the file leaves them open.
void complete_input_shapes(GraphProto& graph, const Needed& needed);

}  // namespace swath::import::onnx
