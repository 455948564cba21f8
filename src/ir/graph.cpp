#include "ir/graph.h"

#include <utility>

#include "base/errors.h"

namespace swath::ir {

std::string Origin::to_string() const {
  const std::string node = name.empty() ? "unnamed node" : formatted("node \"{}\"", name);
  return op_type.empty() ? node : formatted("{} ({})", node, op_type);
}

std::string Node::describe() const {
  if (!origin.op_type.empty() || !op()) return origin.to_string();
  return Origin{origin.name, to_string(*op())}.to_string();
}

Value Graph::add_input(std::string name, Type type) {
  validate(type);
  for (const Dim& dim : type.shape) {
    if (!dim.is_number() && !dim.symbol_index()) {
      throw malformed("the sizes of input \"{}\" must be numbers or symbols, but its type is {}",
                      name, type.to_string());
    }
  }
  nodes_.push_back({Input{}, {}, std::move(type), {}});
  inputs_.push_back({std::move(name), size() - 1});
  return size() - 1;
}

Value Graph::add_constant(Constant constant) {
  Type type = type_of(constant.dtype(), constant.shape());
  validate(type);
  nodes_.push_back({std::move(constant), {}, std::move(type), {}});
  return size() - 1;
}

Value Graph::add(Op op, std::vector<Value> inputs, Origin origin) {
  Type type = infer(op, types_of(inputs));
  nodes_.push_back({std::move(op), std::move(inputs), std::move(type), std::move(origin)});
  return size() - 1;
}

void Graph::add_output(std::string name, Value value) {
  outputs_.push_back({std::move(name), value});
}

void Graph::restate_constant(Value value, Constant constant) {
  std::get<Constant>(nodes_[value].source) = std::move(constant);
}

std::vector<Type> Graph::types_of(std::span<const Value> values) const {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value value : values) types.push_back(nodes_.at(value).type);
  return types;
}

std::vector<int> Graph::count_readers() const {
  std::vector<int> readers(nodes_.size());
  for (const Port& output : outputs_) ++readers[output.value];
  for (const Node& node : nodes_) {
    for (const Value input : node.inputs) ++readers[input];
  }
  return readers;
}

std::vector<int> Graph::count_live_readers() const {
  std::vector<int> readers = count_readers();
  for (Value value = size() - 1; value >= 0; --value) {
    if (readers[value] > 0) continue;
    for (const Value input : nodes_[value].inputs) --readers[input];
  }
  return readers;
}

}  // namespace swath::ir
