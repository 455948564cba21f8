// Types and text of Conv and Pool.
#include <algorithm>

#include "base/errors.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {
namespace {

// Any product of two of a window's numbers then fits in int64, and needs no check.
constexpr int64_t kMaxWindowNumber = INT32_MAX;

void expect_in_range(std::string_view what, int64_t value, int64_t least) {
  if (value < least) throw malformed("{} must be at least {}, but is {}", what, least, value);
  if (value > kMaxWindowNumber) {
    throw past_limit("{} must be at most {}, but is {}", what, kMaxWindowNumber, value);
  }
}

void check_window(const WindowAxis& axis, bool transposed) {
  expect_in_range("the window's size", axis.taps, 1);
  expect_in_range("the stride", axis.stride, 1);
  expect_in_range("the dilation", axis.dilation, 1);
  for (const int64_t pad : {axis.pad_begin, axis.pad_end}) {
    expect_in_range("the padding", pad, transposed ? -kMaxWindowNumber : 0);
  }
  if (transposed && (axis.padding != Padding::kExplicit || axis.keeps_overhang)) {
    throw malformed("a transposed convolution takes explicit padding only");
  }
}

// The type of `data` with each spatial size replaced by the output's.
Type slide(const Window& window, const Type& data, bool transposed) {
  if (data.shape.size() != window.size() + 2) {
    throw malformed("a {}-dimensional window expects data of rank {}, but got the shape {}",
                    window.size(), window.size() + 2, data.shape);
  }
  Type result = data;
  for (std::size_t i = 0; i < window.size(); ++i) {
    const WindowAxis& axis = window[i];
    const Dim& input = data.shape[i + 1];
    Dim& output = result.shape[i + 1];
    check_window(axis, transposed);
    output = transposed ? axis.transposed_output_size(input) : axis.output_size(input);
    if (!transposed && (is_negative(output) || (output == 0 && input != 0))) {
      throw malformed(
          "the window spans {} elements, but spatial axis {} of {} has only {} with its padding",
          axis.span(), i, data.shape, input + axis.pad_begin + axis.pad_end);
    }
  }
  return result;
}

void check_weights(const Conv& op, const Type& data, const Type& weights) {
  expect_same_rank(data.shape, weights.shape);
  for (std::size_t i = 0; i < op.window.size(); ++i) {
    if (differ(weights.shape[i + 2], op.window[i].taps)) {
      throw malformed("the window has {} taps on spatial axis {}, but the weights have shape {}",
                      op.window[i].taps, i, weights.shape);
    }
  }
  expect_in_range("the number of groups", op.groups, 1);
  const Dim channels = weights.shape[1] * op.groups;
  if (differ(channels, data.shape.back())) {
    throw malformed(
        "the weights expect {} input channels, but the data has {} (its shape, channels last, is "
        "{})",
        channels, data.shape.back(), data.shape);
  }
  const Dim& filters = weights.shape[0];
  if (filters.is_number() && filters.number() % op.groups != 0) {
    throw malformed("{} output channels do not divide into {} groups", filters, op.groups);
  }
}

void check_bias(const Type& bias, const Dim& filters) {
  if (bias.rank() != 1 || differ(bias.shape[0], filters)) {
    throw malformed("expected a bias of shape [{}], but got {}", filters, bias.shape);
  }
}

void check_gate(const Type& gate, const Type& data) {
  Dims expected(data.shape.size(), 1);
  expected.front() = data.shape.front();
  expected.back() = data.shape.back();
  if (!can_broadcast(gate.shape, expected) || differ(gate.shape.back(), expected.back())) {
    throw malformed("expected a gate of shape {}, but got {}", expected, gate.shape);
  }
}

DType integer_result(const Conv& op, Types inputs) {
  const Dim& filters = inputs[Conv::kWeights].shape[0];
  expect_dtype(inputs[Conv::kData], DType::kUInt8);
  expect_bytes(inputs[Conv::kWeights]);
  expect_dtype(inputs[Conv::kBias], DType::kInt32);
  expect_dtype(inputs[Conv::kZeroPoints], DType::kUInt8);
  expect_dtype(inputs[Conv::kWeightZeroPoints], DType::kInt32);
  if (!can_broadcast(inputs[Conv::kZeroPoints].shape, {inputs[Conv::kData].shape[0]}) ||
      !can_broadcast({filters}, inputs[Conv::kWeightZeroPoints].shape)) {
    throw malformed("zero points of shapes {} and {} do not suit {} filters",
                    inputs[Conv::kZeroPoints].shape, inputs[Conv::kWeightZeroPoints].shape,
                    filters);
  }
  if (!op.requantization) return DType::kInt32;
  const auto count = static_cast<int64_t>(op.requantization->size());
  if (count != 1 && differ(count, filters))
    throw malformed("{} scales do not suit {} filters", count, filters);
  return DType::kUInt8;
}

bool takes_operand(const Pointwise& step) { return operand_count(step.function) > 1; }

void check_epilogue(const Conv& op, Types operands, const Type& result) {
  for (const Pointwise& step : op.epilogue) {
    // From kEqual on, every function takes or gives bool.
    if (step.function == Function::kNot || step.function >= Function::kEqual) {
      throw malformed("an epilogue computes on numbers, but has the step {}", text_of(step));
    }
  }
  for (const Type& operand : operands) {
    if (!can_broadcast(operand.shape, result.shape)) {
      throw malformed("an epilogue's operand of shape {} cannot be broadcast to the output's {}",
                      operand.shape, result.shape);
    }
  }
}

Attributes window_attributes(const Window& window) {
  Attributes attributes;
  attributes.add_each("taps", window, &WindowAxis::taps);
  attributes.add_each_if_set("strides", window, &WindowAxis::stride);
  attributes.add_each_if_set("dilations", window, &WindowAxis::dilation);
  attributes.add_each_if_set("padding", window, [](const WindowAxis& axis) -> std::string {
    if (axis.padding == Padding::kSameUpper) return "same_upper";
    if (axis.padding == Padding::kSameLower) return "same_lower";
    return formatted("({}, {})", axis.pad_begin, axis.pad_end);
  });
  attributes.add_each_if_set("keeps_overhang", window, &WindowAxis::keeps_overhang);
  return attributes;
}

}  // namespace

Type result_type(const Conv& op, Types inputs) {
  expect_input_count(inputs,
                     op.first_operand() + std::ranges::count_if(op.epilogue, takes_operand));
  Type data = inputs[Conv::kData];
  const Type& weights = inputs[Conv::kWeights];
  if (!op.is_integer) {
    expect_float(data);
    for (const Type& input : inputs) expect_same_dtype(data, input);
  }

  Type result = slide(op.window, data, op.transposed);
  if (!op.picks.empty()) data.shape.back() = op.picked_channels();
  check_weights(op, data, weights);
  result.shape.back() = weights.shape[0];
  check_bias(inputs[Conv::kBias], weights.shape[0]);
  if (op.is_integer) result.dtype = integer_result(op, inputs);
  if (op.gated) check_gate(inputs[Conv::kGate], data);
  check_epilogue(op, inputs.subspan(op.first_operand()), result);
  return result;
}

Type result_type(const Pool& op, Types inputs) {
  const Type& data = sole_input(inputs);
  if (op.averaging) {
    expect_dtype(data, DType::kUInt8);
  } else if (op.kind != Pool::Kind::kMax) {
    expect_float(data);
  }
  return slide(op.window, data, /*transposed=*/false);
}

std::string text_of(const Conv& op) {
  Attributes attributes = window_attributes(op.window);
  if (op.groups != 1) attributes.add("groups", op.groups);
  attributes.add_flag("gated", op.gated);
  attributes.add_flag(op.requantization ? "requantized" : "integer", op.is_integer);
  if (!op.picks.empty()) {
    attributes.add_each("picks", op.picks,
                        [](Range run) { return formatted("{}:{}", run.begin, run.end); });
  }
  if (!op.epilogue.empty()) {
    attributes.add_each("epilogue", op.epilogue,
                        [](const Pointwise& step) { return text_of(step); });
  }
  return attributes.after(op.transposed ? "conv_transpose" : "conv");
}

std::string text_of(const Pool& op) {
  Attributes attributes = window_attributes(op.window);
  attributes.add_flag("counts_padding", op.kind == Pool::Kind::kAverageWithPadding);
  return attributes.after(op.kind == Pool::Kind::kMax ? "max_pool" : "average_pool");
}

}  // namespace swath::ir
