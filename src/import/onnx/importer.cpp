#include "import/onnx/importer.h"

#include <set>
#include <unordered_map>

#include "import/known_values.h"
#include "import/onnx/operators.h"
#include "import/onnx/wiring.h"

namespace swath::import::onnx {
namespace {

// Reports every missing operator at once, so that one attempt shows all that stands in the way.
void expect_supported(const std::vector<const NodeProto*>& nodes, int64_t opset) {
  std::set<std::string> missing;
  for (const NodeProto* node : nodes) {
    const Operator* row = find_operator(node->op_type);
    if (row == nullptr) {
      missing.insert(node->op_type);
    } else if (opset < row->first_opset) {
      missing.insert(fmt::format("{} in opset {} (needs {})", row->name, opset, row->first_opset));
    }
  }
  if (!missing.empty()) {
    throw unsupported("unsupported operator{}: {}", missing.size() > 1 ? "s" : "",
                      fmt::join(missing, ", "));
  }
}

class Importer {
 public:
  Importer(const GraphProto& graph, int64_t opset, TensorReader tensors)
      : graph_(graph), needed_(find_needed(graph)), opset_(opset), tensors_(std::move(tensors)) {}

  ir::Graph build() && {
    expect_supported(needed_.nodes, opset_);
    for (const TensorProto& tensor : graph_.initializers) {
      with_context([&] { return fmt::format("initializer \"{}\"", tensor.name); },
                   [&] { add_initializer(tensor); });
    }
    for (const ValueInfoProto& input : graph_.inputs) {
      with_context([&] { return fmt::format("input \"{}\"", input.name); },
                   [&] { add_input(input); });
    }
    for (const NodeProto* node : needed_.nodes) {
      builder_.set_origin(origin_of(*node));
      with_context([&] { return origin_of(*node).to_string(); }, [&] { add_node(*node); });
    }
    for (const std::string& name : graph_.outputs) builder_.output(name, values_.at(name));
    return std::move(builder_.graph());
  }

 private:
  void add_initializer(const TensorProto& tensor) {
    if (!initialized_.insert(tensor.name).second) throw malformed("it is defined twice");
    if (needed_.values.contains(tensor.name)) {
      values_[tensor.name] = builder_.constant(tensors_.read(tensor));
    }
  }

  void add_input(const ValueInfoProto& input) {
    if (initialized_.contains(input.name)) return;
    if (!input.data_type) throw unsupported("inputs other than tensors are not supported");
    if (!input.shape) throw unsupported("inputs of unknown rank are not supported");

    ir::Type type{element_type(*input.data_type)};
    for (const auto& [size, name] : *input.shape) {
      // Real files give one name to sizes that differ, so no two axes share a symbol.
      const bool has_name = !name.empty() && name != "?";
      const std::string shown = has_name ? name : fmt::format("{}_{}", input.name, type.rank());
      type.shape.push_back(size >= 0 ? ir::Dim(size) : builder_.new_symbol(shown));
    }
    values_[input.name] = builder_.input(input.name, std::move(type));
  }

  void add_node(const NodeProto& proto) {
    std::vector<std::optional<Operand>> inputs;
    for (const std::string& name : proto.inputs) {
      inputs.emplace_back();
      if (!name.empty()) inputs.back().emplace(builder_, values_.at(name));
    }
    Node node(proto, std::move(inputs), {builder_, tensors_, needed_.values, opset_});
    const Outputs outputs = find_operator(proto.op_type)->expand(node);
    node.expect_all_read();

    for (int index = 0; index < node.output_count(); ++index) {
      if (!node.is_read(index)) continue;
      const std::string& name = proto.outputs[index];
      if (index >= std::ssize(outputs)) {
        throw unsupported("output {} (\"{}\") is not supported", index, name);
      }
      values_[name] = fold_if_integers(outputs[index]).value();
    }
  }

  const GraphProto& graph_;
  Needed needed_;
  int64_t opset_;
  TensorReader tensors_;
  ir::Builder builder_;
  std::unordered_set<std::string_view> initialized_;
  std::unordered_map<std::string_view, ir::Value> values_;
};

}  // namespace

ir::Graph import_model(const Storage& storage, const std::optional<std::filesystem::path>& folder) {
  const ModelProto model = parse_model(storage.bytes());
  if (!model.graph) throw malformed("the file has no graph: it is cut off, or not an ONNX model");
  if (!model.opset) {
    // A model may do without the standard domain, and then its operators are what to report.
    expect_supported(find_needed(*model.graph).nodes, kNewestOpset);
    throw malformed("the file names no standard opset: it may be cut off");
  }
  if (*model.opset > kNewestOpset) {
    throw unsupported("opset {} is not supported: the newest is {}", *model.opset, kNewestOpset);
  }
  return Importer(*model.graph, *model.opset, TensorReader(storage, folder)).build();
}

}  // namespace swath::import::onnx
