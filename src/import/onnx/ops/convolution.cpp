// Conv and ConvTranspose, as the one channels-last convolution between two transposes.
#include <algorithm>
#include <array>

#include "import/onnx/operators.h"
#include "import/onnx/ops/window_attributes.h"

namespace swath::import::onnx {
namespace {

ir::Window read_kernel_window(Node& node) {
  const Operand x = node.input_with_rank(0, 3);
  const Operand weights = node.input(1);
  if (weights.rank() != x.rank()) {
    throw malformed("the weights {} and the data {} differ in rank", weights.shape(), x.shape());
  }
  const auto taps = ir::numbers(sizes_between(weights.shape(), 2, weights.rank()));
  if (!taps) throw unsupported("a kernel whose size varies is not supported");
  const Shape declared = node.attribute<Shape>("kernel_shape").value_or(*taps);
  if (declared != *taps) {
    throw malformed("kernel_shape is {}, but the weights are {}", declared, weights.shape());
  }
  return read_window(node, *taps);
}

// `weights` are [O, C / groups, taps...].
Operand convolve(Node& node, ir::Conv op, const Operand& weights) {
  const Operand bias =
      node.has_input(2) ? node.input(2) : weights.scalar(0).broadcast({weights.size(0)});
  return node.input(0).to_channels_last().then(std::move(op), {weights, bias}).to_channels_first();
}

Outputs conv(Node& node) {
  const ir::Conv op{.window = with_padding_resolved(read_kernel_window(node), node.input(0)),
                    .groups = node.positive("group", 1)};
  return {convolve(node, op, node.input(1))};
}

// From [C, O / groups, taps...] to [O, C / groups, taps...].
Operand outputs_first(const Operand& weights, int64_t groups) {
  ir::Dims shape = weights.shape();
  const ir::Dim group_inputs = floor_div(shape[0], groups);
  const ir::Dim group_outputs = shape[1];
  if (shape[0].is_number() && group_inputs * groups != shape[0]) {
    throw malformed("the weights {} do not divide into {} groups", shape, groups);
  }
  const ir::Dim taps = ir::product(sizes_between(shape, 2, weights.rank()));
  shape[0] = group_outputs * groups;
  shape[1] = group_inputs;
  return weights.reshape({groups, group_inputs, group_outputs, taps})
      .transpose({0, 2, 1, 3})
      .reshape(shape);
}

// Takes `total` elements off a transposed convolution's output. If that is negative, the output
// grows at its end, as output_padding makes it.
void crop_evenly(ir::WindowAxis& axis, int64_t total) {
  const int64_t half = std::max<int64_t>(total, 0) / 2;
  const bool odd_one_is_last = total < 0 || axis.padding == ir::Padding::kSameUpper;
  axis.pad_begin = odd_one_is_last ? half : total - half;
  axis.pad_end = total - axis.pad_begin;
  axis.padding = ir::Padding::kExplicit;
}

// Folds output_padding, output_shape and auto_pad into explicit padding.
ir::Window read_transposed_window(Node& node) {
  ir::Window window = read_kernel_window(node);
  const Shape added = read_extents(node, "output_padding", window.size(), 0);
  const bool has_output_shape = node.attribute<Shape>("output_shape").has_value();
  const Shape output_shape = read_extents(node, "output_shape", window.size(), 0);

  for (int index = 0; index < std::ssize(window); ++index) {
    ir::WindowAxis& axis = window[index];
    const int64_t past_last_stride = axis.span() + added[index] - axis.stride;
    if (has_output_shape) {
      const ir::Dim uncropped = node.input(0).size(2 + index) * axis.stride + past_last_stride;
      if (!uncropped.is_number()) {
        throw unsupported("output_shape is not supported for an input whose size varies");
      }
      crop_evenly(axis, uncropped.number() - output_shape[index]);
    } else if (axis.padding != ir::Padding::kExplicit) {
      crop_evenly(axis, past_last_stride);
    }
    axis.pad_end -= added[index];
  }
  return window;
}

Outputs conv_transpose(Node& node) {
  const ir::Conv op{.window = read_transposed_window(node),
                    .groups = node.positive("group", 1),
                    .transposed = true};
  return {convolve(node, op, outputs_first(node.input(1), op.groups))};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"Conv", 1, conv},
    {"ConvTranspose", 1, conv_transpose},
});

}  // namespace

Family convolution_operators() { return kOperators; }

}  // namespace swath::import::onnx
