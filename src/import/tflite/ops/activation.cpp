// Functions of one element. On bytes each becomes a table, some by fixed-point steps of their own.
#include <cmath>
#include "import/quantized.h"
#include "import/tflite/operators.h"
#include "reference/integers.h"

namespace swath::import::tflite {
namespace {

using enum Function;
using ir::FixedPoint;

template <Function kFunction>
Outputs unary(Node& node) {
  return {node.real(0).apply(kFunction)};
}

// `compute` takes and gives steps from the zero point.
template <typename Compute>
Operand look_up(const Node& node, const Compute& compute) {
  ir::Lookup op;
  const int from = node.declared(0).port().zero_point;
  const int to = node.output().port().zero_point;
  for (int64_t x = 0; std::uint8_t& entry : op.table)
    entry = std::clamp<int64_t>(compute(x++ - from) + to, 0, UINT8_MAX);
  return node.input(0).then(op);
}

// Multiplies by the real `factor`, from the input's steps to the output's.
auto rescaler(const Node& node, float factor = 1) {
  const FixedPoint by =
      FixedPoint::of(node.declared(0).port().scale * std::abs(factor) / node.output().port().scale);
  return [=](int64_t x) { return reference::scale(factor < 0 ? -x : x, by, Rounding::kTflite); };
}

Outputs quantize_or_rescale(Node& node) {
  if (!node.is_quantized()) return {node.real(0)};
  const FixedPoint by =
      FixedPoint::of(double{node.declared(0).port().scale} / node.output().port().scale);
  return {look_up(node, [&](int64_t x) { return reference::scale(x, by, Rounding::kTflite); })};
}

Outputs to_float(Node& node) { return {node.real(0).cast(DType::kFloat32)}; }

Outputs clamp(const Node& node, Bounds bounds) {
  if (!node.is_quantized()) return {node.real(0).apply(kClamp, bounds.least, bounds.most)};
  const Port to = node.output().port();
  ir::Requantization range{.rounding = Rounding::kTflite, .zero_point = to.zero_point};
  range.clamp(bounds.least, bounds.most, to.scale);
  return {look_up(node, [&, rescale = rescaler(node)](int64_t x) {
    return std::clamp<int64_t>(rescale(x), range.low - to.zero_point, range.high - to.zero_point);
  })};
}

Outputs leaky_relu(Node& node) {
  const float slope = required(node.op().options_as_LeakyRelu()).alpha();
  if (!node.is_quantized()) return {node.real(0).apply(kLeakyRelu, slope)};
  return {look_up(node, [above = rescaler(node), below = rescaler(node, slope)](int64_t x) {
    return x < 0 ? below(x) : above(x);
  })};
}

// In integers, each side of zero is worked out alone. One of the two is zero, so their sum is
// exact.
Outputs prelu(Node& node) {
  if (!node.is_quantized()) return {node.real(0).apply(kPrelu, node.real(1))};
  const Port to = node.output().port();
  const Operand above = look_up(
      node, [rescale = rescaler(node)](int64_t x) { return rescale(std::max<int64_t>(x, 0)); });
  ir::Lookup negatives;
  const Port from = node.declared(0).port();
  for (int x = 0; std::uint8_t& entry : negatives.table) entry = std::min(x++, from.zero_point);
  const Operand below = node.input(0).then(negatives).combine(
      ir::Combine::of(kMultiply, Rounding::kTflite, from, node.declared(1).port(), to),
      node.input(1));
  return {above.combine(ir::Combine::of(kAdd, Rounding::kOnnx, to, to, to), below)};
}

// In 16-bit fixed point, from the input with seven more bits.
Outputs hard_swish(Node& node) {
  if (!node.is_quantized()) return {node.real(0).apply(kHardSwish, 1.0 / 6, 1.0 / 2)};
  const float fine_scale = node.declared(0).port().scale / 128;
  const FixedPoint to_output = FixedPoint::of(fine_scale / node.output().port().scale);
  const FixedPoint to_ramp = FixedPoint::of(fine_scale / (3.0F / 32768));
  const auto saturate = [](int64_t x) { return std::clamp<int64_t>(x, INT16_MIN, INT16_MAX); };
  const auto multiply = [&](int64_t x, FixedPoint by) {
    return (x * saturate((int64_t{by.multiplier} + (1 << 15)) >> 16) + (1 << 14)) >> 15;
  };
  const auto shift_down = [](int64_t x, int shift) {
    return std::llround(std::ldexp(x, std::min(shift, 0)));
  };
  return {look_up(node, [&](int64_t x) {
    const int64_t fine = x * 128;
    const int64_t ramp =
        to_ramp.shift > 0 ? saturate(2 * multiply(saturate(fine << (to_ramp.shift - 1)), to_ramp))
                          : shift_down(multiply(fine, to_ramp), to_ramp.shift);
    return shift_down((ramp + (1 << 15)) / 2 * multiply(fine, to_output) / (1 << 15),
                      to_output.shift);
  })};
}

Outputs gelu(Node& node) {
  const file::Gelu* const options = node.op().options_as_Gelu();
  return {options != nullptr && options->approximate() ? gelu_by_tanh(node.real(0))
                                                       : node.real(0).apply(kGelu)};
}

Outputs softmax(Node& node) {
  const Operand x = node.real(0) * required(node.op().options_as_Softmax()).beta();
  return {x.then(ir::Softmax{x.rank() - 1})};
}

Outputs log_softmax(Node& node) {
  return {node.real(0).then(ir::Softmax{node.input(0).rank() - 1, /*logarithm=*/true})};
}

Outputs inverse_root(Node& node) { return {node.real(0).scalar(1) / node.real(0).apply(kSqrt)}; }

Outputs square(Node& node) {
  const Operand x = node.real(0);
  return {x * x};
}

// It takes the stored integers, and pays no heed to their scales.
Outputs cast(Node& node) {
  const Operand y = node.raw(0).cast(node.output().dtype);
  return {node.output().has_port() ? as_unsigned(y) : y};
}

constexpr auto kActivationOperators = std::to_array<Operator>({
    {6, "DEQUANTIZE", to_float},
    {8, "FLOOR", unary<kFloor>},
    {14, "LOGISTIC", unary<kSigmoid>},
    {19, "RELU", [](Node& node) { return clamp(node, {.least = 0}); }},
    {20, "RELU_N1_TO_1", [](Node& node) { return clamp(node, {-1, 1}); }},
    {21, "RELU6", [](Node& node) { return clamp(node, {0, 6}); }},
    {25, "SOFTMAX", softmax},
    {28, "TANH", unary<kTanh>},
    {47, "EXP", unary<kExp>},
    {50, "LOG_SOFTMAX", log_softmax},
    {53, "CAST", cast},
    {54, "PRELU", prelu},
    {59, "NEG", unary<kNegate>},
    {66, "SIN", unary<kSin>},
    {73, "LOG", unary<kLog>},
    {75, "SQRT", unary<kSqrt>},
    {76, "RSQRT", inverse_root},
    {87, "LOGICAL_NOT", unary<kNot>},
    {92, "SQUARE", square},
    {98, "LEAKY_RELU", leaky_relu},
    {101, "ABS", unary<kAbs>},
    {104, "CEIL", unary<kCeil>},
    {108, "COS", unary<kCos>},
    {111, "ELU", [](Node& node) { return Outputs{node.real(0).apply(kElu, 1)}; }},
    {114, "QUANTIZE", quantize_or_rescale},
    {116, "ROUND", unary<kRound>},
    {117, "HARD_SWISH", hard_swish},
    {150, "GELU", gelu},
    {152, "RELU_0_TO_1", [](Node& node) { return clamp(node, {0, 1}); }},
});

}  // namespace

Family activation_operators() { return kActivationOperators; }

}  // namespace swath::import::tflite
