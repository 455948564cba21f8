#include "import/onnx/wiring.h"

#include <algorithm>
#include <unordered_map>

#include "base/errors.h"

namespace swath::import::onnx {
namespace {

// For each name, the index of the node that defines it.
using Definitions = std::unordered_map<std::string_view, std::ptrdiff_t>;

// The index of inputs and initializers.
constexpr std::ptrdiff_t kBeforeAllNodes = -1;

Definitions find_definitions(const GraphProto& graph) {
  Definitions definitions;
  const auto define = [&](std::string_view name, std::ptrdiff_t index) {
    if (!name.empty() && !definitions.emplace(name, index).second) {
      throw malformed("\"{}\" is defined twice", name);
    }
  };
  for (const ValueInfoProto& input : graph.inputs) define(input.name, kBeforeAllNodes);
  // An initializer may be listed as an input too.
  for (const TensorProto& tensor : graph.initializers) {
    if (!tensor.name.empty()) definitions.emplace(tensor.name, kBeforeAllNodes);
  }
  for (std::ptrdiff_t index = 0; index < std::ssize(graph.nodes); ++index) {
    for (const std::string& output : graph.nodes[index].outputs) define(output, index);
  }
  return definitions;
}

void expect_defined(const Definitions& definitions, std::string_view name, std::ptrdiff_t reader) {
  const auto found = definitions.find(name);
  if (found == definitions.end()) throw malformed("nothing defines \"{}\"", name);
  if (found->second >= reader) {
    throw malformed(
        "\"{}\" is read before it is computed: the nodes are out of order or in a cycle", name);
  }
}

}  // namespace

Needed find_needed(const GraphProto& graph) {
  if (graph.outputs.empty()) throw malformed("the graph has no outputs");
  const Definitions definitions = find_definitions(graph);
  Needed needed;
  for (const std::string& output : graph.outputs) {
    with_context([] { return "the graph's outputs"; },
                 [&] { expect_defined(definitions, output, std::ssize(graph.nodes)); });
    needed.values.insert(output);
  }

  const auto is_needed = [&](const std::string& name) { return needed.values.contains(name); };
  for (std::ptrdiff_t index = std::ssize(graph.nodes) - 1; index >= 0; --index) {
    const NodeProto& node = graph.nodes[index];
    if (std::ranges::none_of(node.outputs, is_needed)) continue;
    needed.nodes.push_back(&node);
    for (const std::string& input : node.inputs) {
      if (input.empty()) continue;
      with_context([&] { return origin_of(node).to_string(); },
                   [&] { expect_defined(definitions, input, index); });
      needed.values.insert(input);
    }
  }
  std::ranges::reverse(needed.nodes);
  return needed;
}

ir::Origin origin_of(const NodeProto& node) {
  return {node.name.empty() ? node.outputs.front() : node.name, node.op_type};
}

}  // namespace swath::import::onnx
