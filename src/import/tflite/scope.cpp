#include "import/tflite/scope.h"

#include "base/limits.h"
#include "import/known_values.h"
#include "import/quantized.h"
#include "import/tflite/operators.h"
#include "ir/binding.h"
#include "ir/elements.h"
#include "reference/interpreter.h"

namespace swath::import::tflite {

const Declaration& Scope::declared(int64_t tensor) {
  if (!declarations_.contains(tensor)) declarations_.emplace(tensor, file_.tensor(graph_, tensor));
  return declarations_.at(tensor);
}

Operand Scope::value_of(int64_t tensor) {
  if (values_.contains(tensor)) return values_.at(tensor);
  const Declaration& given = declared(tensor);
  if (given.is_variable) return read(tensor);
  if (!given.constant) throw malformed("tensor \"{}\" is read before it is written", given.name);
  const Operand constant(builder_, builder_.constant(*given.constant));
  define(tensor, given.has_port() ? as_unsigned(constant) : constant);
  return values_.at(tensor);
}

void Scope::add_operator(const file::Operator& op) {
  const Operator* const row = find_operator(file_, op);
  if (row == nullptr || row->expand == nullptr)
    throw unsupported("unsupported operator: {}", operator_name(file_, op));
  const Shape outputs = to_vector<int64_t>(op.outputs());
  const ir::Origin origin{outputs.empty() ? "" : name_of(graph_, outputs[0]),
                          std::string(row->name)};
  builder_.set_origin(origin);
  with_context([&] { return origin.to_string(); },
               [&] {
                 Node node(*this, op);
                 for (int index = 0; const Operand& result : row->expand(node)) {
                   const Operand stored = node.stored(result, index);
                   define(outputs[index++], fold_if_integers(stored));
                 }
               });
}

Scope::Variable& Scope::variable(int64_t handle) {
  if (!handles_.contains(handle)) {
    const Declaration& given = declared(handle);
    if (!given.is_variable) throw malformed("tensor \"{}\" is not a variable", given.name);
    count_state(given.shape);
    handles_[handle] = formatted("tensor {}", handle);
    variables_[handles_[handle]].initial =
        given.has_port() ? ir::filled(DType::kUInt8, given.shape, given.port().zero_point)
                         : ir::filled(given.dtype, given.shape, 0);
  }
  return variables_[handles_[handle]];
}

void Scope::count_state(const Shape& shape) {
  if (checked_product(shape) > kMaxGeneratedElements - state_elements_) {
    throw past_limit("variables may start from {} elements in all, but one has the shape {}",
                     kMaxGeneratedElements, shape);
  }
  state_elements_ += checked_product(shape);
}

Operand Scope::read(int64_t handle) {
  auto& [initial, before, current] = variable(handle);
  if (current) return *current;
  if (!initial)
    throw malformed("the variable \"{}\" is read before it has a value", handles_[handle]);
  before = current = Operand(builder_, builder_.input(handles_[handle], ir::type_of(*initial)));
  return *current;
}

void Scope::initialize_by(int64_t subgraph) {
  if (!is_main_ || subgraph == 0)
    throw malformed("a subgraph that initialises cannot call another");
  ir::Builder builder;
  Scope inner(file_, subgraph, builder);
  for (const file::Operator* const op : to_vector<const file::Operator*>(inner.graph().operators()))
    inner.add_operator(*op);
  for (const auto& [name, assigned] : inner.variables())
    builder.output(name, assigned.current->value());
  const ir::Binding binding = ir::bind(builder.graph(), std::span<const Tensor>());
  for (ir::Value value = 0; value < builder.graph().size(); ++value)
    if (builder.graph()[value].op()) count_state(binding.shapes[value]);
  const std::vector<Tensor> values = reference::run(builder.graph(), {});
  for (std::size_t i = 0; i < values.size(); ++i)
    variables_[builder.graph().outputs()[i].name].initial = values[i].copy();
}

}  // namespace swath::import::tflite
