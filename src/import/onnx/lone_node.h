// An ONNX operator that a caller asks for in code, with no file around it.

#pragma once

#include <optional>
#include <vector>

#include "ir/builder.h"
#include "swath/builder.h"

namespace swath::import::onnx {

struct LoneNode {
  ir::Origin origin;
  int opset = 0;
  std::vector<std::optional<ir::Value>> inputs;
  int outputs = 1;
  swath::Attributes attributes;
};

// Returns its outputs.
std::vector<ir::Value> add_lone_node(ir::Builder& builder, const LoneNode& node);

}  // namespace swath::import::onnx
