#include "import/onnx/lone_node.h"

#include "base/overloaded.h"
#include "import/deferred.h"
#include "import/onnx/importer.h"
#include "import/onnx/operators.h"
#include "import/onnx/scope.h"

namespace swath::import::onnx {
namespace {

NodeProto to_proto(const LoneNode& node) {
  using Content = AttributeProto::Content;
  const auto content = Overloaded{
      [](double number) -> Content { return static_cast<float>(number); },
      [](const Tensor& tensor) -> Content { return TensorProto{.elements = tensor.copy()}; },
      [](const auto& other) -> Content { return other; }};
  NodeProto proto{.name = node.origin.name, .op_type = node.origin.op_type, .opset = node.opset};
  for (const std::optional<ir::Value>& input : node.inputs)
    proto.inputs.push_back(input ? formatted("input {}", proto.inputs.size()) : "");
  for (int i = 0; i < node.outputs; ++i) proto.outputs.push_back(formatted("output {}", i));
  for (const auto& [name, value] : node.attributes)
    proto.attributes.push_back({name, std::visit(content, value)});
  return proto;
}

}  // namespace

std::vector<ir::Value> add_lone_node(ir::Builder& builder, const LoneNode& node) try {
  const NodeProto proto = to_proto(node);
  const Needed needed{{&proto}, {proto.outputs.begin(), proto.outputs.end()}};
  expect_supported(needed);
  TensorReader no_file(Storage(Bytes()), std::nullopt);
  Scope scope(builder, no_file, needed, nullptr);
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i]) scope.define(proto.inputs[i], *node.inputs[i]);
  }
  scope.add_node(proto);
  std::vector<ir::Value> outputs;
  for (const std::string& name : proto.outputs) outputs.push_back(scope.value_of(name));
  return outputs;
} catch (const Deferred&) {
  throw unsupported("{}: it depends on sizes or values that only a run knows",
                    node.origin.to_string());
}

}  // namespace swath::import::onnx
