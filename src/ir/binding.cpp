#include "ir/binding.h"

#include <algorithm>
#include <string_view>

#include "base/errors.h"

namespace swath::ir {
namespace {

// Marks a symbol that no input has given a value. Dim::evaluate refuses it.
constexpr int64_t kUnbound = -1;

bool fits(const Dims& expected, const Shape& shape) {
  return std::ranges::equal(expected, shape, [](const Dim& dim, int64_t size) {
    return !dim.is_number() || dim.number() == size;
  });
}

// The commonest mistake is an image in the other layout.
std::string_view layout_hint(const Dims& expected, const Shape& shape) {
  if (shape.size() < 3) return "";
  Shape moved = shape;
  std::rotate(moved.begin() + 1, moved.end() - 1, moved.end());
  if (fits(expected, moved)) return ". Is it channels-last?";
  moved = shape;
  std::rotate(moved.begin() + 1, moved.begin() + 2, moved.end());
  return fits(expected, moved) ? ". Is it channels-first?" : "";
}

void check_input_count(const Graph& graph, std::size_t count) {
  if (count == graph.inputs().size()) return;
  std::vector<std::string_view> names;
  for (const Port& port : graph.inputs()) names.push_back(port.name);
  throw bad_argument("expected the inputs {}, but got {} tensor{}", names, count,
                     count == 1 ? "" : "s");
}

void check_input(const Port& port, const Type& expected, const Tensor& tensor) {
  const bool shape_fits = fits(expected.shape, tensor.shape());
  if (shape_fits && tensor.dtype() == expected.dtype) return;
  throw bad_argument("input \"{}\" must be {}, but is {}{}", port.name, expected.to_string(),
                     type_of(tensor).to_string(),
                     shape_fits ? "" : layout_hint(expected.shape, tensor.shape()));
}

std::string_view first_input_with(const Graph& graph, const Dim& symbol) {
  return std::ranges::find_if(graph.inputs(),
                              [&](const Port& port) {
                                return std::ranges::contains(graph[port.value].type.shape, symbol);
                              })
      ->name;
}

void bind_symbols(const Graph& graph, const Port& port, const Tensor& tensor,
                  std::vector<int64_t>& symbols) {
  const Type& expected = graph[port.value].type;
  with_context([&] { return formatted("input \"{}\"", port.name); },
               [&] { validate(type_of(tensor)); });
  for (int axis = 0; axis < expected.rank(); ++axis) {
    const Dim& dim = expected.shape[axis];
    const std::optional<int> index = dim.symbol_index();
    if (!index) continue;
    const int64_t size = tensor.shape()[axis];
    if (size > kMaxSymbol) {
      throw bad_argument("input \"{}\" has the shape {}, which is too large", port.name,
                         tensor.shape());
    }
    if (*index >= std::ssize(symbols)) symbols.resize(*index + 1, kUnbound);
    if (symbols[*index] != kUnbound && symbols[*index] != size) {
      throw bad_argument(R"(input "{}" must be {}, where input "{}" makes {} {}, but is {})",
                         port.name, expected.to_string(), first_input_with(graph, dim), dim,
                         symbols[*index], type_of(tensor).to_string());
    }
    symbols[*index] = size;
  }
}

// Infers again, this time on numbers, which leaves no check open. `operands` is only scratch: it
// keeps its memory from one node to the next.
Shape bind_operation(const Graph& graph, const Node& node, const Binding& binding,
                     std::vector<Type>& operands) {
  const std::size_t count = node.inputs.size();
  if (operands.size() < count) operands.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Shape& shape = binding.shapes[node.inputs[i]];
    operands[i].dtype = graph[node.inputs[i]].type.dtype;
    operands[i].shape.assign(shape.begin(), shape.end());
  }
  try {
    const Op op = evaluate_dims(*node.op(), binding.symbols);
    return numbers(infer(op, std::span(operands).first(count)).shape).value();
  } catch (const Error& error) {
    throw bad_argument("{}: {}", node.describe(), error.what());
  }
}

}  // namespace

void check_inputs(const Graph& graph, std::span<const Tensor> inputs) {
  check_input_count(graph, inputs.size());
  for (std::size_t i = 0; const Port& port : graph.inputs())
    check_input(port, graph[port.value].type, inputs[i++]);
}

Binding bind(const Graph& graph, std::span<const Tensor> inputs) {
  check_inputs(graph, inputs);
  Binding binding;
  binding.shapes.resize(graph.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = graph.inputs()[i];

    bind_symbols(graph, port, inputs[i], binding.symbols);
    binding.shapes[port.value] = inputs[i].shape();
  }
  std::vector<Type> operands;
  for (Value value = 0; value < graph.size(); ++value) {
    const Node& node = graph[value];
    if (node.constant()) binding.shapes[value] = node.constant()->shape();
    if (node.op()) binding.shapes[value] = bind_operation(graph, node, binding, operands);
  }
  return binding;
}

}  // namespace swath::ir
