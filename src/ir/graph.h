// A network as typed operations on values, each after the values that it reads.
//
// A node has one result, and so a value is simply the index of its node. A graph only grows: a pass
// builds a new one.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ir/constant.h"
#include "ir/op.h"

namespace swath::ir {

using Value = std::int32_t;

// The part of the file that a node came from, for errors and profiles.
struct Origin {
  std::string name;
  std::string op_type;

  // Such as: node "stem/conv" (Conv)
  std::string to_string() const;

  bool operator==(const Origin&) const = default;
};

struct Input {};

struct Node {
  std::variant<Input, Constant, Op> source;
  std::vector<Value> inputs;
  Type type;
  Origin origin;

  const Constant* constant() const { return std::get_if<Constant>(&source); }
  const Op* op() const { return std::get_if<Op>(&source); }

  // The node's operation if it is a `T`, and otherwise null.
  template <typename T>
  const T* as() const {
    return std::get_if<T>(op());
  }

  // How errors name an operation's node: by its origin, or by the operation if it has none.
  std::string describe() const;
};

struct Port {
  std::string name;
  Value value = 0;
};

class Graph {
 public:
  // Each size is a number or a bare symbol.
  Value add_input(std::string name, Type type);
  Value add_constant(Constant constant);

  // Infers the result's type. An error leaves naming the origin to the caller.
  Value add(Op op, std::vector<Value> inputs, Origin origin = {});

  void add_output(std::string name, Value value);

  // A copy that has these outputs instead.
  Graph with_outputs(std::vector<Port> outputs) const {
    Graph copy = *this;
    copy.outputs_ = std::move(outputs);
    return copy;
  }

  // Makes a constant follow another recipe, which must give the same elements.
  void restate_constant(Value value, Constant constant);

  const Node& operator[](Value value) const { return nodes_[static_cast<std::size_t>(value)]; }
  Value size() const { return static_cast<Value>(nodes_.size()); }
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  std::vector<Type> types_of(std::span<const Value> values) const;

  // How often each value is read, by nodes and as an output.
  std::vector<int> count_readers() const;

  // The same, but counting only the nodes that some output depends on.
  std::vector<int> count_live_readers() const;

 private:
  std::vector<Node> nodes_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
};

}  // namespace swath::ir
