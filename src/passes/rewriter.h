// Builds the next version of a graph, one node at a time.
//
// A sweep copies each live node and offers the copy to a list of rules. A rule looks back at what
// has been built so far, which is already rewritten, and may add nodes that compute the same value.
// It deletes nothing: what it leaves unread is dead, and the next sweep skips it.
//
// Operations on small constants are evaluated as they are added. Those on large constants stay
// nodes, which rules merge and cancel like any others, until `defer` makes recipes of them.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/builder.h"

namespace swath::passes {

using ir::Value;

class Rewriter;

// Returns a value equal to the given one, or nothing if the rule does not apply.
using Rule = std::function<std::optional<Value>(Rewriter&, Value)>;

// Which operations on small constants are evaluated. Rules that want integer weights need the
// second.
enum class Folding : std::uint8_t { kAll, kAllButDequantize };

// One sweep. Each rule is tried once on each node, in order, on what the rules before it made.
// Without rules, the result has no dead nodes.
ir::Graph rewrite(const ir::Graph& source, const std::vector<Rule>& rules,
                  Folding folding = Folding::kAll);

// A copy of a node's operation and inputs, which a rule may change and add anew.
template <typename T>
struct Match {
  T op;
  std::vector<Value> inputs;
};

class Rewriter {
 public:
  // The node of the source graph that is being rewritten.
  Value source_value() const { return source_value_; }

  // The reference lasts until the next node is added.
  const ir::Node& operator[](Value value) const { return builder_.graph()[value]; }

  ir::Dims shape(Value value) const { return builder_.shape(value); }
  DType dtype(Value value) const { return builder_.dtype(value); }
  int rank(Value value) const { return builder_.rank(value); }

  template <typename T>
  std::optional<Match<T>> producer(Value value) const {
    const ir::Node& node = (*this)[value];
    const T* op = node.as<T>();
    if (op == nullptr) return std::nullopt;
    return Match<T>{*op, node.inputs};
  }

  // The same, but only if `value` has one reader and is not an output, so that it can be fused.
  template <typename T>
  std::optional<Match<T>> sole_producer(Value value) const {
    return facts_[value].readers == 1 ? producer<T>(value) : std::nullopt;
  }

  // Whether `value` will be a constant in the end.
  bool is_constant(Value value) const { return facts_[value].recipe_steps > 0; }

  // The elements of a constant that is cheap to read.
  std::optional<Tensor> small_constant(Value value) const;

  Value constant(const Tensor& tensor) { return noted(builder_.constant(tensor)); }

  // The new node comes from the same part of the file as the one that is being rewritten.
  Value add(ir::Op op, std::vector<Value> inputs);

  // The new node comes from the same part of the file as `original`, whose work it takes over.
  Value add_in_place_of(Value original, ir::Op op, std::vector<Value> inputs);

  Value apply(Function function, Value x, Value y) { return add(ir::Pointwise{function}, {x, y}); }

  // These merge with a producer of their own kind, and so cancel where they can.
  Value reshape(Value x, ir::Dims shape);
  Value transpose(Value x, std::vector<int> order);

  Value slice(Value x, int axis, ir::Slice::Axis range);

  // A constant whose recipe computes `value`, an operation whose inputs are Constant nodes.
  Value defer(Value value);
  // The same if `value` is such an operation, and otherwise `value`.
  Value settled(Value value) {
    return (*this)[value].op() != nullptr && is_constant(value) ? defer(value) : value;
  }

 private:
  friend ir::Graph rewrite(const ir::Graph& source, const std::vector<Rule>& rules,
                           Folding folding);

  struct Facts {
    int readers = 0;       // Live ones: nodes, outputs, and source nodes that are yet to be copied.
    int recipe_steps = 0;  // Tensors read or computed to get a constant. Zero for other values.
  };

  Value copy(const ir::Node& node, std::vector<Value> inputs);
  Value visit(const ir::Node& node, const std::vector<Value>& inputs, int readers,
              const std::vector<Rule>& rules);
  void add_readers(Value value, int count);
  bool are_constants(const std::vector<Value>& values) const;
  int count_recipe_steps(const ir::Node& node) const;
  Value noted(Value value);

  ir::Builder builder_;
  std::vector<Facts> facts_;
  std::unordered_multimap<Value, Value> transposes_;  // By their input.
  Folding folding_ = Folding::kAll;
  Value source_value_ = 0;
  ir::Origin origin_;
};

}  // namespace swath::passes
