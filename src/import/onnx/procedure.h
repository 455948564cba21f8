// Runs an ONNX graph as a script: segment after segment, with control flow in between.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "import/onnx/tensors.h"
#include "import/script.h"

namespace swath::import::onnx {

// Reads every tensor, and so depends on no file afterwards. Its runs take the inputs so named.
std::shared_ptr<Script> make_script(GraphProto graph, std::vector<std::string> inputs,
                                    TensorReader& tensors);

}  // namespace swath::import::onnx
