// Adds the nodes of one ONNX graph to a builder, and knows the value that each name stands for.
#pragma once

#include <functional>
#include <unordered_map>

#include "import/onnx/tensors.h"
#include "import/onnx/wiring.h"
#include "ir/builder.h"

namespace swath::import::onnx {

class Scope {
 public:
  // Gives the value of a name that the scope does not define. It is asked once for each.
  using Outer = std::function<ir::Value(const std::string& name)>;

  Scope(ir::Builder& builder, TensorReader& tensors, const Needed& needed, Outer outer)
      : builder_(builder), tensors_(tensors), needed_(needed), outer_(std::move(outer)) {}

  void define(const std::string& name, ir::Value value) { values_[name] = value; }
  void add_initializers(const GraphProto& graph);

  // May throw Deferred, and then defines nothing.
  void add_node(const NodeProto& node);

  ir::Value value_of(const std::string& name);

 private:
  std::vector<ir::Value> expand(const NodeProto& proto);
  std::vector<ir::Value> take_branch(const NodeProto& node);

  ir::Builder& builder_;
  TensorReader& tensors_;
  const Needed& needed_;
  Outer outer_;
  std::unordered_map<std::string_view, ir::Value> values_;
};

}  // namespace swath::import::onnx
