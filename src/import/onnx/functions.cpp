#include "import/onnx/functions.h"

#include "base/errors.h"
#include "base/limits.h"

namespace swath::import::onnx {
namespace {

// Fits copies of a function's nodes to one call.
class Call {
 public:
  Call(const NodeProto& caller, const FunctionProto& function, int64_t number)
      : caller_(caller), function_(function), prefix_(formatted("{}#{}/", caller.op_type, number)) {
    if (caller.inputs.size() > function.inputs.size() ||
        caller.outputs.size() > function.outputs.size()) {
      throw malformed("the function {} is called with too many inputs or outputs", caller.op_type);
    }
    for (std::size_t i = 0; i < function.inputs.size(); ++i) {
      arguments_[function.inputs[i]] = i < caller.inputs.size() ? caller.inputs[i] : "";
    }
  }

  std::vector<NodeProto> nodes() const {
    std::vector<NodeProto> result = function_.nodes;
    for (NodeProto& node : result) fit(node);
    for (std::size_t i = 0; i < caller_.outputs.size(); ++i) {
      if (caller_.outputs[i].empty()) continue;
      NodeProto& pass_on =
          result.emplace_back(NodeProto{.name = caller_.name, .op_type = "Identity"});
      pass_on.inputs = {function_.outputs[i]};
      pass_on.outputs = {caller_.outputs[i]};
      rename(pass_on.inputs.front());
    }
    return result;
  }

 private:
  void rename(std::string& name) const {
    const auto argument = arguments_.find(name);
    if (argument != arguments_.end()) {
      name = argument->second;
    } else if (!name.empty()) {
      name = prefix_ + name;
    }
  }

  void fit(NodeProto& node) const {
    for (std::string& name : node.inputs) rename(name);
    for (std::string& name : node.outputs) rename(name);
    std::vector<AttributeProto> attributes;
    for (AttributeProto& attribute : node.attributes) {
      const bool is_own = attribute.reference.empty();
      const AttributeProto* const source = is_own ? &attribute : given(attribute.reference);
      if (source == nullptr) continue;
      AttributeProto& copy =
          attributes.emplace_back(AttributeProto{attribute.name, source->content});
      if (auto* const graph = std::get_if<std::shared_ptr<GraphProto>>(&copy.content)) {
        *graph = std::make_shared<GraphProto>(**graph);
        if (is_own) fit(**graph);
      }
    }
    node.attributes = std::move(attributes);
  }

  void fit(GraphProto& graph) const {
    for (NodeProto& node : graph.nodes) fit(node);
    for (TensorProto& tensor : graph.initializers) rename(tensor.name);
    for (ValueInfoProto& input : graph.inputs) rename(input.name);
    for (ValueInfoProto& output : graph.outputs) rename(output.name);
  }

  // The caller's attribute of this name, or else the function's default, or else null.
  const AttributeProto* given(const std::string& name) const {
    for (const auto* const list : {&caller_.attributes, &function_.defaults}) {
      const auto found = std::ranges::find(*list, name, &AttributeProto::name);
      if (found != list->end()) return &*found;
    }
    return nullptr;
  }

  const NodeProto& caller_;
  const FunctionProto& function_;
  std::string prefix_;
  std::map<std::string, std::string> arguments_;
};

// Functions may call each other so that a small file stands for a vast graph, or an endless one.
class Inliner {
 public:
  explicit Inliner(const ModelProto& model) : model_(model) {}

  std::vector<NodeProto> expand(std::vector<NodeProto> nodes, int64_t opset, int depth) {
    if (depth > kMaxNesting)
      throw past_limit("functions and graphs nest over {} deep", kMaxNesting);
    std::vector<NodeProto> result;
    for (NodeProto& node : nodes) {
      if (++nodes_ > kMaxNodes)
        throw past_limit("it has over {} nodes, with its functions expanded", kMaxNodes);
      const auto found = model_.functions.find(node.op_type);
      if (found == model_.functions.end()) {
        node.opset = opset;
        for (GraphProto* const graph : node.graphs()) {
          graph->nodes = expand(std::move(graph->nodes), opset, depth + 1);
        }

        result.push_back(std::move(node));
        continue;
      }
      const FunctionProto& function = found->second;
      std::ranges::move(
          expand(Call(node, function, nodes_).nodes(), function.opset.value_or(opset), depth + 1),
          std::back_inserter(result));
    }
    return result;
  }

 private:
  const ModelProto& model_;
  int64_t nodes_ = 0;
};

}  // namespace

void inline_functions(ModelProto& model) {
  model.graph->nodes =
      Inliner(model).expand(std::move(model.graph->nodes), model.opset.value_or(0), 0);
}

}  // namespace swath::import::onnx
