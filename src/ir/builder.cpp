#include "ir/builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/errors.h"
#include "base/overloaded.h"
#include "ir/elements.h"
#include "ir/fold_dims.h"
#include "ir/ops/checks.h"

namespace swath::ir {
namespace {

// Whether the operation gives back its only input, given that the two have the same type.
bool is_identity(const Op& op) {
  const Overloaded keeps_elements{
      [](const Reshape&) { return true; },
      [](const Broadcast&) { return true; },
      [](const Cast&) { return true; },
      [](const Concat&) { return true; },
      [](const Transpose& transpose) { return std::ranges::is_sorted(transpose.order); },
      [](const Slice& slice) {
        return std::ranges::all_of(slice.axes, [](const Slice::Axis& axis) {
          return axis.start == 0 && (axis.step == 1 || axis.size == 1);
        });
      },
      [](const Pad& pad) {
        return std::ranges::all_of(pad.axes,
                                   [](const Pad::Axis& axis) { return axis == Pad::Axis{}; });
      },
      [](const auto&) { return false; },
  };
  return std::visit(keeps_elements, op);
}

Constant reshaped(const Constant& source, const Shape& shape) {
  return {source.dtype(), shape, [source, shape] { return source.tensor().reshaped(shape); }};
}

std::vector<int> axes_in_order(int rank) {
  std::vector<int> order(rank);
  std::ranges::iota(order, 0);
  return order;
}

}  // namespace

Value Builder::input(std::string name, Type type) {
  // A pass copies inputs with their symbols from another graph, and new ones must differ from them.
  for (const Dim& size : type.shape) {
    symbol_count_ = std::max(symbol_count_, size.symbol_index().value_or(-1) + 1);
  }
  return graph_.add_input(std::move(name), std::move(type));
}

void Builder::output(std::string name, Value value) { graph_.add_output(std::move(name), value); }

Value Builder::constant(Constant constant) { return graph_.add_constant(std::move(constant)); }

Value Builder::full(DType dtype, Shape shape, double element) {
  auto recipe = [dtype, shape, element] { return filled(dtype, shape, element); };
  return constant(Constant(dtype, std::move(shape), std::move(recipe)));
}

Value Builder::dim_tensor(DType dtype, Shape shape, Dims elements) {
  const auto values = numbers(elements);
  const Op op = DimTensor{dtype, shape, std::move(elements)};
  if (!values) return graph_.add(op, {}, origin_);
  infer(op, {});  // Checks that the elements fill the shape.
  return constant(narrow(*values, dtype, std::move(shape)));
}

std::optional<Dims> Builder::dims_in(Value value) const {
  const Node& node = graph_[value];
  if (const auto* tensor = node.as<DimTensor>()) return tensor->elements;
  if (!node.constant() || !foldable_shape(node.type)) return std::nullopt;
  const std::vector<int64_t> elements = widen<int64_t>(node.constant()->tensor());
  return Dims(elements.begin(), elements.end());
}

Value Builder::add(Op op, std::vector<Value> inputs) {
  const Type result = infer(op, graph_.types_of(inputs));
  if (inputs.size() == 1 && result == graph_[inputs[0]].type && is_identity(op)) return inputs[0];
  if (std::holds_alternative<Reshape>(op)) {
    const Constant* source = graph_[inputs[0]].constant();
    const std::optional<Shape> sizes = numbers(result.shape);
    if (source && sizes) return constant(reshaped(*source, *sizes));
  }
  if (const std::optional<Value> folded = fold(op, inputs, result)) return *folded;
  return graph_.add(std::move(op), std::move(inputs), origin_);
}

std::optional<Value> Builder::fold(const Op& op, const std::vector<Value>& inputs,
                                   const Type& result) {
  const std::optional<Shape> result_shape = foldable_shape(result);
  if (!result_shape) return std::nullopt;
  std::vector<DimTensor> operands;
  for (const Value value : inputs) {
    std::optional<Dims> elements = dims_in(value);
    if (!elements) return std::nullopt;
    operands.push_back({dtype(value), numbers(shape(value)).value(), *std::move(elements)});
  }
  std::optional<Dims> elements = fold_dims(op, operands, *result_shape);
  // Sizes are taken to fit in int32. In other types they may wrap around, which no Dim expresses.
  if (!elements || (!is_index(result.dtype) && !numbers(*elements))) return std::nullopt;
  return dim_tensor(result.dtype, *result_shape, *std::move(elements));
}

Value Builder::raise_rank(Value x, int target_rank) {
  Dims sizes = shape(x);
  sizes.insert(sizes.begin(), std::max(0, target_rank - rank(x)), 1);
  return reshape(x, std::move(sizes));
}

Value Builder::elementwise(Op op, std::vector<Value> inputs) {
  int highest = 0;
  for (const Value value : inputs) highest = std::max(highest, rank(value));
  for (Value& value : inputs) value = raise_rank(value, highest);
  return add(std::move(op), std::move(inputs));
}

Value Builder::broadcast(Value x, const Dims& shape) {
  return add(Broadcast{shape}, {raise_rank(x, static_cast<int>(shape.size()))});
}

Value Builder::matmul(Value a, Value b) {
  // As in numpy, a vector is a row on the left and a column on the right, and loses that axis
  // again.
  const bool is_row = rank(a) == 1;
  const bool is_column = rank(b) == 1;
  if (rank(a) == 0 || rank(b) == 0) {
    throw malformed("expected vectors or matrices, but got the shapes {} and {}", shape(a),
                    shape(b));
  }
  if (is_column) b = reshape(b, {shape(b)[0], 1});
  const int highest = std::max(rank(a), rank(b));
  const Value result = add(MatMul{}, {raise_rank(a, highest), raise_rank(b, highest)});
  Dims sizes = shape(result);
  if (is_row) sizes.erase(sizes.end() - 2);
  if (is_column) sizes.pop_back();
  return reshape(result, std::move(sizes));
}

Value Builder::reshape(Value x, Dims shape) { return add(Reshape{std::move(shape)}, {x}); }

Value Builder::transpose(Value x, std::vector<int> order) {
  return add(Transpose{std::move(order)}, {x});
}

Value Builder::slice(Value x, int axis, Slice::Axis range) {
  expect_axis(axis, type(x));
  Slice op;
  for (const Dim& size : shape(x)) op.axes.push_back({0, size});
  op.axes[axis] = std::move(range);
  return add(std::move(op), {x});
}

Value Builder::to_channels_last(Value x) {
  expect_axis(1, type(x));
  std::vector<int> order = axes_in_order(rank(x));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return transpose(x, std::move(order));
}

Value Builder::to_channels_first(Value x) {
  expect_axis(1, type(x));
  std::vector<int> order = axes_in_order(rank(x));
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return transpose(x, std::move(order));
}

}  // namespace swath::ir
