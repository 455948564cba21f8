// How a graph's names connect its nodes: checked once, before any operator is expanded.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "import/onnx/messages.h"
#include "ir/graph.h"

namespace swath::import::onnx {

// The part of a graph that its outputs depend on.
struct Needed {
  std::vector<const NodeProto*> nodes;  // In the file's order.
  std::unordered_set<std::string_view> values;
};

// Lists, in each graph inside `graph`, the names that it takes from around it.
void find_captures(GraphProto& graph);

bool defines(const GraphProto& graph, std::string_view name);

// Throws unless each needed value is defined once, before it is read.
Needed find_needed(const GraphProto& graph);

// A node without a name goes by its first output.
ir::Origin origin_of(const NodeProto& node);

}  // namespace swath::import::onnx
