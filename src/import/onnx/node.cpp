#include "import/onnx/node.h"

#include <algorithm>
#include <cmath>

#include "base/element.h"
#include "import/known_values.h"

namespace swath::import::onnx {

Node::Node(const NodeProto& proto, std::vector<std::optional<Operand>> inputs, Context context)
    : proto_(proto), inputs_(std::move(inputs)), context_(context) {
  for (const AttributeProto& attribute : proto.attributes) unread_attributes_.push_back(&attribute);
}

bool Node::has_input(int index) {
  inputs_read_ = std::max(inputs_read_, index + 1);
  return index < std::ssize(inputs_) && inputs_[index];
}

Operand Node::input(int index) {
  if (!has_input(index)) throw malformed("input {} is missing", index);
  return *inputs_[index];
}

Operand Node::input_with_rank(int index, int least_rank) {
  const Operand x = input(index);
  if (x.rank() < least_rank) {
    throw malformed("\"{}\" needs at least {} axes, but has shape {}", proto_.inputs[index],
                    least_rank, x.shape());
  }
  return x;
}

std::vector<Operand> Node::inputs() {
  std::vector<Operand> all = {input(0)};
  for (int index = 1; index < std::ssize(inputs_); ++index) all.push_back(input(index));
  return all;
}

Tensor Node::known_tensor(int index) {
  if (auto tensor = known_table(input(index))) return *std::move(tensor);
  throw Deferred{index};
}

ir::Dims Node::known_sizes(int index) {
  const Operand x = input(index);
  if (is_float(x.dtype())) {
    throw malformed("\"{}\" must hold integers, not {}", proto_.inputs[index], name_of(x.dtype()));
  }
  if (auto sizes = builder().dims_in(x.value())) return *std::move(sizes);
  throw Deferred{index};
}

Shape Node::known_integers(int index) {
  if (auto integers = ir::numbers(known_sizes(index))) return *std::move(integers);
  throw Deferred{index};
}

std::vector<double> Node::known_numbers(int index) {
  if (auto numbers = import::known_numbers(input(index))) return *std::move(numbers);
  throw Deferred{index};
}

double Node::known_number(int index) {
  const std::vector<double> numbers = known_numbers(index);
  expect_length(proto_.inputs[index], numbers.size(), 1);
  constexpr double kFirstInexactInteger = 0x1p53;
  if (!is_float(input(index).dtype()) && std::abs(numbers.front()) >= kFirstInexactInteger) {
    throw unsupported("\"{}\" is past 2^53, which is not supported", proto_.inputs[index]);
  }
  return numbers.front();
}

std::optional<ir::Dims> Node::moved_list(std::string_view name, int index, int opset_of_input) {
  if (opset() >= opset_of_input) {
    if (has_input(index)) return known_sizes(index);
  } else if (const auto list = attribute<Shape>(name)) {
    return ir::Dims(list->begin(), list->end());
  }
  return std::nullopt;
}

bool Node::has_output(int index) const {
  return index < output_count() && !proto_.outputs[index].empty();
}

bool Node::is_read(int index) const {
  return has_output(index) && context_.needed_values.contains(proto_.outputs[index]);
}

int64_t Node::integer(std::string_view name, int64_t fallback) {
  return attribute<int64_t>(name).value_or(fallback);
}

double Node::real(std::string_view name, float fallback) {
  return attribute<float>(name).value_or(fallback);
}

bool Node::flag(std::string_view name, bool fallback) {
  const int64_t value = integer(name, fallback ? 1 : 0);
  if (value != 0 && value != 1) throw malformed("{} must be 0 or 1, not {}", name, value);
  return value == 1;
}

int64_t Node::positive(std::string_view name, std::optional<int64_t> fallback) {
  const int64_t value = fallback ? integer(name, *fallback) : required<int64_t>(name);
  if (value < 1) throw malformed("{} must be positive, not {}", name, value);
  return value;
}

std::optional<Operand> Node::tensor(std::string_view name) {
  const auto proto = attribute<TensorProto>(name);
  if (!proto) return std::nullopt;
  return Operand(builder(), builder().constant(context_.tensors.read(*proto)));
}

void Node::expect_all_read() const {
  if (!unread_attributes_.empty()) {
    throw unsupported("the attribute {} is not supported in opset {}",
                      unread_attributes_.front()->name, opset());
  }
  for (int index = inputs_read_; index < std::ssize(inputs_); ++index) {
    if (inputs_[index]) {
      throw malformed("\"{}\" is one input too many in opset {}", proto_.inputs[index], opset());
    }
  }
}

const AttributeProto::Content* Node::find(std::string_view name) {
  const auto found = std::ranges::find(proto_.attributes, name, &AttributeProto::name);
  if (found == proto_.attributes.end()) return nullptr;
  std::erase(unread_attributes_, &*found);
  return &found->content;
}

Axes resolve_axes(const ir::Dims& axes, int rank) {
  Axes resolved;
  for (const ir::Dim& axis : axes) {
    if (!axis.is_number()) throw Deferred{};
    resolved.push_back(resolve_axis(axis.number(), rank));
    if (std::ranges::count(resolved, resolved.back()) > 1) {
      throw malformed("{} names an axis twice", axes);
    }
  }
  return resolved;
}

}  // namespace swath::import::onnx
