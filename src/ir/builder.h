// Adds to a graph in the manner of numpy. Importers, passes and tests all build through it.
//
// It aligns ranks for broadcasting, drops operations that do nothing, and folds operations on
// tensors of sizes, so that Shape, Gather, Concat and Reshape chains leave no trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace swath::ir {

class Builder {
 public:
  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }

  // Nodes added from here on come from `origin`.
  void set_origin(Origin origin) { origin_ = std::move(origin); }

  // These return copies, since adding a node may move the others.
  Type type(Value value) const { return graph_[value].type; }
  Dims shape(Value value) const { return graph_[value].type.shape; }
  DType dtype(Value value) const { return graph_[value].type.dtype; }
  int rank(Value value) const { return graph_[value].type.rank(); }

  // A size that no other is known to equal.
  Dim new_symbol(std::string name) { return Dim::symbol(symbol_count_++, std::move(name)); }

  Value input(std::string name, Type type);
  void output(std::string name, Value value);

  Value constant(Constant constant);
  Value constant(const Tensor& tensor) { return constant(Constant(tensor)); }
  Value full(DType dtype, Shape shape, double element);
  Value scalar(DType dtype, double element) { return full(dtype, {}, element); }

  // An integer tensor of these sizes: a constant if all are numbers.
  Value dim_tensor(DType dtype, Shape shape, Dims elements);

  // The elements of a small integer tensor, if they are known before a run.
  std::optional<Dims> dims_in(Value value) const;

  // Any operation, with inputs just as it defines them.
  Value add(Op op, std::vector<Value> inputs);

  // These broadcast as numpy does, adding leading axes to inputs of lower rank.
  Value elementwise(Op op, std::vector<Value> inputs);
  Value pointwise(Pointwise op, std::vector<Value> inputs) {
    return elementwise(op, std::move(inputs));
  }
  Value apply(Function function, Value x) { return pointwise({function}, {x}); }
  Value apply(Function function, Value x, Value y) { return pointwise({function}, {x, y}); }
  Value broadcast(Value x, const Dims& shape);
  Value matmul(Value a, Value b);

  Value reshape(Value x, Dims shape);
  Value transpose(Value x, std::vector<int> order);
  Value slice(Value x, int axis, Slice::Axis range);

  // Between [batch, channels, spatial...] and [batch, spatial..., channels].
  Value to_channels_last(Value x);
  Value to_channels_first(Value x);

 private:
  // `x` with leading axes of size one, up to `target_rank` axes in all.
  Value raise_rank(Value x, int target_rank);

  // The result as a tensor of sizes, if that is what the inputs are and the operation allows it.
  std::optional<Value> fold(const Op& op, const std::vector<Value>& inputs, const Type& result);

  Graph graph_;
  Origin origin_;
  int symbol_count_ = 0;
};

}  // namespace swath::ir
