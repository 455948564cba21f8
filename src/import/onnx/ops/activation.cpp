// Activation functions, of single elements and along an axis.
#include <array>
#include <limits>
#include <numbers>

#include "base/element.h"
#include "import/known_values.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;

Outputs relu(Node& node) {
  return {node.input(0).apply(kClamp, 0, std::numeric_limits<double>::infinity())};
}

// The single number in an optional input, if it is known before a run.
std::optional<double> known_bound(Node& node, int index, double fallback) {
  if (!node.has_input(index)) return fallback;
  const auto numbers = known_numbers(node.input(index));
  return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}

Outputs clip(Node& node) {
  Operand x = node.input(0);
  const double largest = largest_float(x.dtype());
  if (node.opset() < 11) {
    const double low = node.attribute<float>("min").value_or(-std::numeric_limits<float>::max());
    const double high = node.attribute<float>("max").value_or(std::numeric_limits<float>::max());
    return {x.apply(kClamp, low, high)};
  }
  const auto low = known_bound(node, 1, -largest);
  const auto high = known_bound(node, 2, largest);
  if (is_float(x.dtype()) && low && high) return {x.apply(kClamp, *low, *high)};

  if (node.has_input(1)) x = x.apply(kMaximum, node.input(1).reshape({}));
  if (node.has_input(2)) x = x.apply(kMinimum, node.input(2).reshape({}));
  return {x};
}

Outputs leaky_relu(Node& node) {
  return {node.input(0).apply(kLeakyRelu, node.real("alpha", 0.01F))};
}

Outputs thresholded_relu(Node& node) {
  return {node.input(0).apply(kThreshold, node.real("alpha", 1))};
}

Outputs elu(Node& node) { return {node.input(0).apply(kElu, node.real("alpha", 1))}; }

Outputs selu(Node& node) {
  const double alpha = node.real("alpha", 1.67326319F);
  return {node.input(0).apply(kElu, alpha) * node.real("gamma", 1.05070102F)};
}

Outputs celu(Node& node) {
  const Operand x = node.input(0);
  const double alpha = node.real("alpha", 1);
  return {(x < 0).select(((x / alpha).apply(kExp) - 1) * alpha, x)};
}

Outputs hard_sigmoid(Node& node) {
  return {node.input(0).apply(kHardSigmoid, node.real("alpha", 0.2F), node.real("beta", 0.5F))};
}

Outputs hard_swish(Node& node) { return {node.input(0).apply(kHardSwish, 1.0 / 6, 1.0 / 2)}; }

Outputs swish(Node& node) {
  const Operand x = node.input(0);
  const double alpha = node.real("alpha", 1);
  return {alpha == 1 ? x.apply(kSilu) : x * (x * alpha).apply(kSigmoid)};
}

Outputs mish(Node& node) {
  const Operand x = node.input(0);
  return {x * x.apply(kSoftplus).apply(kTanh)};
}

Outputs gelu(Node& node) {
  const Operand x = node.input(0);
  if (!node.choice<bool>("approximate", {{"none", false}, {"tanh", true}})) return {x.apply(kGelu)};
  return {gelu_by_tanh(x)};
}

Outputs shrink(Node& node) {
  const Operand x = node.input(0);
  const double threshold = node.real("lambd", 0.5F);
  const double bias = node.real("bias", 0);
  return {(x < -threshold).select(x + bias, (x > threshold).select(x - bias, x.scalar(0)))};
}

// alpha * function(beta * x): operators that left the standard, but not the files.
template <Function kFunction>
Outputs scaled(Node& node) {
  return {(node.input(0) * node.real("beta", 1)).apply(kFunction) * node.real("alpha", 1)};
}

// Before opset 13, Softmax and its kin treat all the axes from `axis` on as one.
template <Operand (*kAlong)(const Operand& x, int axis)>
Outputs along_axis(Node& node) {
  const Operand x = node.input(0);
  const bool flattens = node.opset() < 13;
  const int axis = resolve_axis(node.integer("axis", flattens ? 1 : -1), x.rank());
  if (!flattens) return {kAlong(x, axis)};
  return {kAlong(x.flatten_from(axis), axis).reshape(x.shape())};
}

Operand softmax(const Operand& x, int axis) { return x.then(ir::Softmax{axis}); }

Operand log_softmax(const Operand& x, int axis) {
  return x.then(ir::Softmax{.axis = axis, .logarithm = true});
}

// Marks the first of the largest elements.
Operand hardmax(const Operand& x, int axis) {
  return positions_along(x, axis)
      .apply(kEqual, x.find(ir::Reduce::Kind::kMax, axis))
      .cast(x.dtype());
}

constexpr auto kActivationOperators = std::to_array<Operator>({
    {"Celu", 12, celu},
    {"Clip", 6, clip},
    {"Elu", 6, elu},
    {"Gelu", 20, gelu},
    {"HardSigmoid", 6, hard_sigmoid},
    {"HardSwish", 14, hard_swish},
    {"Hardmax", 1, along_axis<hardmax>},
    {"LeakyRelu", 6, leaky_relu},
    {"LogSoftmax", 1, along_axis<log_softmax>},
    {"Mish", 18, mish},
    {"PRelu", 7, binary<kPrelu>},
    {"ParametricSoftplus", 1, scaled<kSoftplus>},
    {"Relu", 6, relu},
    {"ScaledTanh", 1, scaled<kTanh>},
    {"Selu", 6, selu},
    {"Shrink", 9, shrink},
    {"Sigmoid", 6, unary<kSigmoid>},
    {"Softmax", 1, along_axis<softmax>},
    {"Softplus", 1, unary<kSoftplus>},
    {"Softsign", 1, unary<kSoftsign>},
    {"Swish", 24, swish},
    {"Tanh", 6, unary<kTanh>},
    {"ThresholdedRelu", 1, thresholded_relu},
});

}  // namespace

Family activation_operators() { return kActivationOperators; }

}  // namespace swath::import::onnx
