#include "import/tflite/importer.h"

#include <set>

#include "base/limits.h"
#include "import/quantized.h"
#include "import/tflite/operators.h"

namespace swath::import::tflite {
namespace {

using Operators = std::vector<const file::Operator*>;

Shape choose_outputs(const file::Subgraph& graph, std::span<const std::string> names) {
  if (names.empty()) return to_vector<int64_t>(graph.outputs());
  const int64_t count = flatbuffers::VectorLength(graph.tensors());
  Shape tensors;
  for (const std::string& name : names) {
    int64_t tensor = 0;
    while (tensor < count && name_of(graph, tensor) != name) ++tensor;
    if (tensor == count) throw bad_argument("the model has no tensor \"{}\"", name);
    if (std::ranges::count(names, name) > 1) throw bad_argument("\"{}\" is asked for twice", name);
    tensors.push_back(tensor);
  }
  return tensors;
}

// Adds to `tensors` what they depend on. An operator without outputs is there for its effect.
Operators find_needed(const file::Subgraph& graph, std::set<int64_t>& tensors) {
  Operators all = to_vector<const file::Operator*>(graph.operators());
  if (std::ssize(all) > kMaxNodes) throw past_limit("it has over {} nodes", kMaxNodes);
  Operators needed;
  for (; !all.empty(); all.pop_back()) {
    const Shape outputs = to_vector<int64_t>(all.back()->outputs());
    if (!outputs.empty() &&
        std::ranges::none_of(outputs, [&](int64_t x) { return tensors.contains(x); }))
      continue;
    for (const int64_t input : to_vector<int64_t>(all.back()->inputs())) tensors.insert(input);
    needed.push_back(all.back());
  }
  return {needed.rbegin(), needed.rend()};
}

void expect_supported(const File& file, const Operators& operators) {
  std::set<std::string> missing;
  for (const file::Operator* const op : operators) {
    const Operator* const row = find_operator(file, *op);
    if (row == nullptr || row->expand == nullptr) missing.insert(operator_name(file, *op));
  }
  expect_none_missing(missing);
}

void note_scale(Imported& result, const Declaration& tensor) {
  if (tensor.has_port()) result.scales[tensor.name] = {tensor.scales[0], tensor.zero_points[0]};
}

void add_input(Scope& scope, int64_t tensor) {
  const Declaration& given = scope.declared(tensor);
  ir::Builder& builder = scope.builder();
  if (std::ranges::contains(builder.graph().inputs(), given.name, &ir::Port::name))
    throw malformed("two inputs are named \"{}\"", given.name);
  ir::Type type{given.dtype};
  for (const int64_t size : given.shape) {
    type.shape.push_back(size >= 0
                             ? ir::Dim(size)
                             : builder.new_symbol(formatted("{}_{}", given.name, type.rank())));
  }
  const Operand x(builder, builder.input(given.name, std::move(type)));
  scope.define(tensor, given.has_port() ? as_unsigned(x) : x);
}

// Each variable that is read became an input, and so gets an output in the same order.
void add_state(Imported& result, const Scope& scope, std::size_t first_input) {
  ir::Builder& builder = scope.builder();
  for (const ir::Port& port : std::span(builder.graph().inputs()).subspan(first_input)) {
    const auto& [initial, before, current] = scope.variables().at(port.name);
    builder.output(port.name, current->value());
    result.state.push_back(*initial);
  }
}

}  // namespace

Imported import_model(const Storage& storage, std::span<const std::string> outputs) {
  const File file(storage);
  ir::Builder builder;
  Scope scope(file, 0, builder);
  const Shape chosen = choose_outputs(scope.graph(), outputs);
  std::set<int64_t> tensors(chosen.begin(), chosen.end());
  const Operators operators = find_needed(scope.graph(), tensors);
  expect_supported(file, operators);

  Imported result{.metadata = {.description = file.description()}};
  for (const int64_t input : to_vector<int64_t>(scope.graph().inputs())) {
    if (outputs.empty() || tensors.contains(input)) {
      add_input(scope, input);
      note_scale(result, scope.declared(input));
    } else {
      result.unused_inputs.push_back(name_of(scope.graph(), input));
    }
  }
  const std::size_t input_count = builder.graph().inputs().size();
  for (const file::Operator* const op : operators) scope.add_operator(*op);
  for (const int64_t output : chosen) {
    const Declaration& given = scope.declared(output);
    const Operand y = scope.value_of(output);
    builder.output(given.name, (given.has_port() ? from_unsigned(y, given.dtype) : y).value());
    note_scale(result, given);
  }
  add_state(result, scope, input_count);
  result.graph = std::move(builder.graph());
  return result;
}

}  // namespace swath::import::tflite
