#include "import/onnx/importer.h"

#include <set>

#include "import/deferred.h"
#include "import/known_values.h"
#include "import/onnx/functions.h"
#include "import/onnx/input_shapes.h"
#include "import/onnx/operators.h"
#include "import/onnx/procedure.h"
#include "import/onnx/scope.h"

namespace swath::import::onnx {
namespace {

void find_unsupported(const Needed& needed, std::set<std::string>& missing) {
  for (const NodeProto* node : needed.nodes) {
    const Operator* row = find_operator(node->op_type);
    if (row == nullptr) {
      missing.insert(node->op_type);
    } else if (node->opset == 0) {
      throw malformed("the file names no standard opset: it may be cut off");
    } else if (node->opset < row->first_opset) {
      missing.insert(
          formatted("{} in opset {} (needs {})", row->name, node->opset, row->first_opset));
    } else if (node->opset > kNewestOpset) {
      throw unsupported("opset {} is not supported: the newest is {}", node->opset, kNewestOpset);
    }
    for (const GraphProto* const inner : node->graphs()) {
      find_unsupported(find_needed(*inner), missing);
    }
  }
}

void choose_outputs(GraphProto& graph, std::span<const std::string> names) {
  std::vector<ValueInfoProto> chosen;
  for (const std::string& name : names) {
    if (!defines(graph, name)) throw bad_argument("the model has no tensor \"{}\"", name);
    if (std::ranges::count(names, name) > 1) throw bad_argument("\"{}\" is asked for twice", name);
    const auto declared = std::ranges::find(graph.outputs, name, &ValueInfoProto::name);
    chosen.push_back(declared != graph.outputs.end() ? *declared : ValueInfoProto{name});
  }
  graph.outputs = std::move(chosen);
}

ir::Value add_input(ir::Builder& builder, const ValueInfoProto& input) {
  if (!input.data_type) throw unsupported("inputs other than tensors are not supported");
  if (!input.shape) throw unsupported("inputs of unknown rank are not supported");

  ir::Type type{element_type(*input.data_type)};
  for (const auto& [size, name] : *input.shape) {
    // Real files give one name to sizes that differ, so no two axes share a symbol.
    const bool has_name = !name.empty() && name != "?";
    const std::string shown = has_name ? name : formatted("{}_{}", input.name, type.rank());
    type.shape.push_back(size >= 0 ? ir::Dim(size) : builder.new_symbol(shown));
  }
  return builder.input(input.name, std::move(type));
}

// Of the inputs that are dequantised, and the outputs that are quantised.
std::map<std::string, Scale> find_scales(ir::Builder& builder) {
  const ir::Graph& graph = builder.graph();
  std::map<std::string, Scale> scales;
  for (ir::Value value = 0; value < graph.size(); ++value) {
    const ir::Node& node = graph[value];
    const bool is_output = node.as<ir::Quantize>() != nullptr;
    if (!is_output && node.as<ir::Dequantize>() == nullptr) continue;
    for (const ir::Port& port : is_output ? graph.outputs() : graph.inputs()) {
      if (port.value != (is_output ? value : node.inputs[0])) continue;
      const auto scale = known_numbers({builder, node.inputs[1]});
      const auto zero_point = known_numbers({builder, node.inputs[2]});
      if (!scale || !zero_point || scale->size() != 1) continue;
      scales[port.name] = {static_cast<float>(scale->front()),
                           static_cast<std::int32_t>(zero_point->front())};
    }
  }
  return scales;
}

Imported import_graph(GraphProto graph, bool drops_inputs, TensorReader& tensors) {
  const Needed needed = find_needed(graph);
  expect_supported(needed);
  complete_input_shapes(graph, needed);

  std::unordered_set<std::string_view> initialized;
  for (const TensorProto& tensor : graph.initializers) initialized.insert(tensor.name);
  Imported result;
  ir::Builder builder;
  Scope scope(builder, tensors, needed, nullptr);
  std::vector<std::string> inputs;
  for (const ValueInfoProto& input : graph.inputs) {
    if (initialized.contains(input.name)) continue;
    const bool is_dropped = drops_inputs && !needed.values.contains(input.name);
    (is_dropped ? result.unused_inputs : inputs).push_back(input.name);
    if (is_dropped) continue;
    with_context([&] { return formatted("input \"{}\"", input.name); },
                 [&] { scope.define(input.name, add_input(builder, input)); });
  }
  result.graph = builder.graph();

  try {
    scope.add_initializers(graph);
    for (const NodeProto* node : needed.nodes) scope.add_node(*node);
    for (const ValueInfoProto& output : graph.outputs) {
      builder.output(output.name, scope.value_of(output.name));
    }
    result.scales = find_scales(builder);
    result.graph = std::move(builder.graph());
  } catch (const Deferred&) {
    result.script = make_script(std::move(graph), std::move(inputs), tensors);
  }
  return result;
}

}  // namespace

void expect_supported(const Needed& needed) {
  std::set<std::string> missing;
  find_unsupported(needed, missing);
  expect_none_missing(missing);
}

Imported import_model(const Storage& storage, const std::optional<std::filesystem::path>& folder,
                      std::span<const std::string> outputs) {
  ModelProto model = parse_model(storage.bytes());
  if (!model.graph) throw malformed("the file has no graph: it is cut off, or not an ONNX model");
  inline_functions(model);
  find_captures(*model.graph);
  if (!outputs.empty()) choose_outputs(*model.graph, outputs);
  model.metadata.graph_name = model.graph->name;
  model.metadata.graph_description = model.graph->description;
  TensorReader tensors(storage, folder);
  Imported result = import_graph(*std::move(model.graph), !outputs.empty(), tensors);
  result.metadata = std::move(model.metadata);
  result.metadata.external_files = tensors.external_files();
  return result;
}

}  // namespace swath::import::onnx
