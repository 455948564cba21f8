// Operators whose results follow from attributes and shapes, or are their input as it is.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/element.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

template <typename T>
std::optional<Tensor> listed_tensor(Node& node, std::string_view scalar, std::string_view vector) {
  if (const auto element = node.attribute<T>(scalar)) return Tensor::from<T>({}, {*element});
  const auto elements = node.attribute<std::vector<T>>(vector);
  if (!elements) return std::nullopt;
  return Tensor::from({std::ssize(*elements)}, *elements);
}

Outputs constant(Node& node) {
  if (const auto value = node.tensor("value")) return {*value};
  auto tensor = listed_tensor<float>(node, "value_float", "value_floats");
  if (!tensor) tensor = listed_tensor<int64_t>(node, "value_int", "value_ints");
  if (!tensor) throw unsupported("only dense numbers are supported as a value");
  return {{node.builder(), node.builder().constant(*tensor)}};
}

Outputs constant_of_shape(Node& node) {
  auto element = node.tensor("value");
  if (!element) element.emplace(node.builder(), node.builder().scalar(DType::kFloat32, 0));
  return {element->reshape({}).broadcast(node.known_sizes(0))};
}

Outputs range(Node& node) {
  node.allow("stash_type");  // Nothing is accumulated, in any type.
  const Operand start = node.input(0);
  const double distance = node.known_number(1) - node.known_number(0);
  const double count = std::ceil(distance / node.known_number(2));
  constexpr double kMaxCount = 0x1p53;
  if (!(std::abs(count) < kMaxCount)) throw malformed("the range has no end");

  const DType wide = is_float(start.dtype()) ? DType::kFloat64 : DType::kInt64;
  const Operand steps = positions(node.builder(), static_cast<int64_t>(std::max(count, 0.0)));
  return {(steps.cast(wide) * node.input(2).cast(wide) + start.cast(wide)).cast(start.dtype())};
}

Operand sizes_as_tensor(Node& node, Shape shape, ir::Dims sizes) {
  ir::Builder& builder = node.builder();
  return {builder, builder.dim_tensor(DType::kInt64, std::move(shape), std::move(sizes))};
}

Outputs shape(Node& node) {
  const Operand x = node.input(0);
  const int64_t rank = x.rank();
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = node.integer(name, fallback);
    return static_cast<int>(std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  const ir::Dims sizes = sizes_between(x.shape(), bound("start", 0), bound("end", rank));
  return {sizes_as_tensor(node, {std::ssize(sizes)}, sizes)};
}

Outputs size(Node& node) {
  return {sizes_as_tensor(node, {}, {ir::product(node.input(0).shape())})};
}

Outputs identity(Node& node) { return {node.input(0)}; }

Outputs dropout(Node& node) {
  node.allow("ratio");
  node.allow("seed");
  if (node.has_input(2) && node.known_number(2) != 0) {
    throw unsupported("training mode is not supported");
  }
  const Operand x = node.input(0);
  if (!node.is_read(1)) return {x};
  const DType mask_type = node.opset() < 10 ? x.dtype() : DType::kBool;
  return {x, x.scalar(1).cast(mask_type).broadcast(x.shape())};
}

constexpr auto kConstantOperators = std::to_array<Operator>({
    {"Constant", 1, constant},
    {"ConstantOfShape", 9, constant_of_shape},
    {"Dropout", 7, dropout},
    {"Identity", 1, identity},
    {"Range", 11, range},
    {"Shape", 1, shape},
    {"Size", 1, size},
});

}  // namespace

Family constant_operators() { return kConstantOperators; }

}  // namespace swath::import::onnx
