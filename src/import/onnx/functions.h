// Replaces each call of one of a model's own functions by the function's nodes.
#pragma once

#include "import/onnx/messages.h"

namespace swath::import::onnx {

// Also gives every node its opset. The model has a graph.
void inline_functions(ModelProto& model);

}  // namespace swath::import::onnx
