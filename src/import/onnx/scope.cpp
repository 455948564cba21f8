#include "import/onnx/scope.h"

#include "import/deferred.h"
#include "import/known_values.h"
#include "import/onnx/control_flow.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {

void Scope::add_initializers(const GraphProto& graph) {
  for (const TensorProto& tensor : graph.initializers) {
    if (!needed_.values.contains(tensor.name)) continue;
    with_context([&] { return formatted("initializer \"{}\"", tensor.name); },
                 [&] { define(tensor.name, builder_.constant(tensors_.read(tensor))); });
  }
}

void Scope::add_node(const NodeProto& node) {
  builder_.set_origin(origin_of(node));
  with_context([&] { return origin_of(node).to_string(); },
               [&] {
                 const std::vector<ir::Value> values =
                     node.op_type == "If" ? take_branch(node) : expand(node);
                 for (std::size_t index = 0; const std::string& name : node.outputs) {
                   const std::size_t output = index++;
                   if (!needed_.values.contains(name)) continue;
                   if (output >= values.size()) {
                     throw unsupported("output {} (\"{}\") is not supported", output, name);
                   }
                   define(name, fold_if_integers({builder_, values[output]}).value());
                 }
               });
}

ir::Value Scope::value_of(const std::string& name) {
  if (!values_.contains(name)) define(name, outer_(name));
  return values_.at(name);
}

std::vector<ir::Value> Scope::expand(const NodeProto& proto) {
  std::vector<std::optional<Operand>> inputs;
  for (const std::string& name : proto.inputs) {
    inputs.emplace_back();
    if (!name.empty()) inputs.back().emplace(builder_, value_of(name));
  }
  Node node(proto, std::move(inputs), {builder_, tensors_, needed_.values, proto.opset});
  std::vector<ir::Value> values;
  for (const Operand& output : find_operator(proto.op_type)->expand(node)) {
    values.push_back(output.value());
  }
  node.expect_all_read();
  return values;
}

std::vector<ir::Value> Scope::take_branch(const NodeProto& node) {
  const auto condition = known_table({builder_, value_of(required_input(node, 0))});
  if (!condition) throw Deferred{};
  const GraphProto& branch = chosen_branch(node, *condition);
  const Needed needed = find_needed(branch);
  Scope inner(builder_, tensors_, needed, [&](const std::string& name) { return value_of(name); });
  inner.add_initializers(branch);
  for (const NodeProto* const inside : needed.nodes) inner.add_node(*inside);
  std::vector<ir::Value> values;
  for (const ValueInfoProto& output : branch.outputs) values.push_back(inner.value_of(output.name));
  return values;
}

}  // namespace swath::import::onnx
