#include "import/onnx/wiring.h"

#include <algorithm>
#include <set>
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
  std::unordered_set<std::string_view> initialized;
  for (const TensorProto& tensor : graph.initializers) {
    if (!initialized.insert(tensor.name).second) {
      throw malformed("initializer \"{}\": it is defined twice", tensor.name);
    }
    if (!tensor.name.empty()) definitions.emplace(tensor.name, kBeforeAllNodes);
  }
  for (const std::string& name : graph.captures) define(name, kBeforeAllNodes);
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

void find_captures(GraphProto& graph) {
  for (const NodeProto& node : graph.nodes) {
    for (GraphProto* const inner : node.graphs()) {
      inner->captures.clear();
      find_captures(*inner);
      const Definitions own = find_definitions(*inner);
      std::set<std::string> captures;
      const auto note = [&](const std::string& name) {
        if (!own.contains(name)) captures.insert(name);
      };
      for (const NodeProto& inside : inner->nodes) inside.for_each_name_read(note);
      for (const ValueInfoProto& output : inner->outputs) note(output.name);
      inner->captures.assign(captures.begin(), captures.end());
    }
  }
}

bool defines(const GraphProto& graph, std::string_view name) {
  return find_definitions(graph).contains(name);
}

Needed find_needed(const GraphProto& graph) {
  if (graph.outputs.empty()) throw malformed("the graph has no outputs");
  const Definitions definitions = find_definitions(graph);
  Needed needed;
  for (const ValueInfoProto& output : graph.outputs) {
    with_context([] { return "the graph's outputs"; },
                 [&] { expect_defined(definitions, output.name, std::ssize(graph.nodes)); });
    needed.values.insert(output.name);
  }

  const auto is_needed = [&](const std::string& name) { return needed.values.contains(name); };
  for (std::ptrdiff_t index = std::ssize(graph.nodes) - 1; index >= 0; --index) {
    const NodeProto& node = graph.nodes[index];
    if (std::ranges::none_of(node.outputs, is_needed)) continue;
    needed.nodes.push_back(&node);
    node.for_each_name_read([&](const std::string& input) {
      with_context([&] { return origin_of(node).to_string(); },
                   [&] { expect_defined(definitions, input, index); });
      needed.values.insert(input);
    });
  }
  std::ranges::reverse(needed.nodes);
  return needed;
}

ir::Origin origin_of(const NodeProto& node) {
  return {node.name.empty() ? node.outputs.front() : node.name, node.op_type};
}

}  // namespace swath::import::onnx
