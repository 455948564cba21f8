#include "swath/builder.h"

#include "api/arguments.h"
#include "api/engine.h"
#include "api/load.h"
#include "base/errors.h"
#include "import/convolution.h"
#include "import/onnx/lone_node.h"

namespace swath {

struct Builder::State {
  int opset;
  ir::Builder builder;
  int layers = 0;

  // Layers are numbered, for errors and profiles.
  std::string name_next(const std::string& op) { return formatted("{}_{}", op, layers++); }
};

namespace {

void expect_new(const std::vector<ir::Port>& ports, const std::string& name) {
  if (std::ranges::contains(ports, name, &ir::Port::name))
    throw bad_argument("the name \"{}\" is taken", name);
}

}  // namespace

Builder::Builder(int opset) : state_(std::make_shared<State>(State{opset})) {}

Value Builder::input(const std::string& name, DType dtype,
                     const std::vector<TensorInfo::Size>& shape) {
  ir::Builder& builder = state_->builder;
  expect_new(builder.graph().inputs(), name);
  return blaming_the_caller(
      [&] { return Value(*this, builder.input(name, {dtype, dims_of(builder, shape)})); });
}

Value Builder::constant(const Tensor& tensor) {
  return blaming_the_caller([&] { return Value(*this, state_->builder.constant(tensor.copy())); });
}

void Builder::output(const std::string& name, const Value& value) {
  expect_new(state_->builder.graph().outputs(), name);
  state_->builder.output(name, index_of(value));
}

Value Builder::conv(const Value& x, const Tensor& weights, const std::optional<Tensor>& bias,
                    const ConvForm& form) {
  const import::Operand data(state_->builder, index_of(x));
  const auto added = bias ? std::optional(ir::Constant(bias->copy())) : std::nullopt;
  state_->builder.set_origin({state_->name_next("Conv"), "Conv"});
  return blaming_the_caller([&] {
    return Value(*this, import::convolve(data, ir::Constant(weights.copy()), added, form).value());
  });
}

Value Builder::apply(const std::string& op, const std::vector<std::optional<Value>>& inputs,
                     const Attributes& attributes) {
  return apply_several(op, 1, inputs, attributes).front();
}

std::vector<Value> Builder::apply_several(const std::string& op, int outputs,
                                          const std::vector<std::optional<Value>>& inputs,
                                          const Attributes& attributes) {
  if (outputs < 1) throw bad_argument("an operator has at least one output, not {}", outputs);
  import::onnx::LoneNode node{{state_->name_next(op), op}, state_->opset, {}, outputs, attributes};
  for (const std::optional<Value>& input : inputs)
    node.inputs.push_back(input ? std::optional(index_of(*input)) : std::nullopt);
  std::vector<Value> values;
  blaming_the_caller([&] {
    for (const ir::Value index : import::onnx::add_lone_node(state_->builder, node))
      values.push_back({*this, index});
  });
  return values;
}

Model Builder::compile(const Options& options) const {
  const ir::Graph& graph = state_->builder.graph();
  if (graph.outputs().empty()) throw bad_argument("the network has no output");
  if (!options.outputs.empty()) throw bad_argument("a builder's outputs are chosen with output()");
  return make_model({.graph = graph}, options);
}

std::int32_t Builder::index_of(const Value& value) const {
  if (value.builder_.state_ != state_) throw bad_argument("the value is of another network");
  return value.index_;
}

DType Value::dtype() const { return builder_.state_->builder.dtype(index_); }

std::vector<TensorInfo::Size> Value::shape() const {
  return describe(builder_.state_->builder.shape(index_));
}

Value Value::combine(const std::string& op, const Value& y) const {
  return Builder(builder_).apply(op, {*this, y});
}

Value Value::scalar(double number) const {
  const import::Operand x(builder_.state_->builder, index_);
  return blaming_the_caller([&] { return Value(builder_, x.scalar(number).value()); });
}

}  // namespace swath
