// Conv and ConvTranspose, as the one channels-last convolution between two transposes.
#include <array>

#include "import/convolution.h"
#include "import/onnx/operators.h"
#include "import/onnx/ops/window_attributes.h"

namespace swath::import::onnx {
namespace {

// `weights` are [O, C / groups, taps...].
Operand convolve_node(Node& node, ir::Conv op, const Operand& weights) {
  const Operand bias =
      node.has_input(2) ? node.input(2) : weights.scalar(0).broadcast({weights.size(0)});
  return node.input(0).to_channels_last().then(std::move(op), {weights, bias}).to_channels_first();
}

Outputs conv(Node& node) {
  const ir::Conv op{
      .window = with_padding_resolved(read_kernel_window(node, node.input(1)), node.input(0)),
      .groups = node.positive("group", 1)};
  return {convolve_node(node, op, node.input(1))};
}

// Folds output_padding, output_shape and auto_pad into explicit padding.
ir::Window read_transposed_window(Node& node) {
  ir::Window window = read_kernel_window(node, node.input(1));
  const Shape added = read_extents(node, "output_padding", window.size(), 0);
  const bool has_output_shape = node.attribute<Shape>("output_shape").has_value();
  const Shape output_shape = read_extents(node, "output_shape", window.size(), 0);

  for (int index = 0; index < std::ssize(window); ++index) {
    ir::WindowAxis& axis = window[index];
    const int64_t past_last_stride = axis.span() + added[index] - axis.stride;
    if (has_output_shape) {
      const ir::Dim uncropped = node.input(0).size(2 + index) * axis.stride + past_last_stride;
      if (!uncropped.is_number()) {
        throw Deferred{};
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
  return {convolve_node(node, op, outputs_first(node.input(1), op.groups))};
}

constexpr auto kConvolutionOperators = std::to_array<Operator>({
    {"Conv", 1, conv},
    {"ConvTranspose", 1, conv_transpose},
});

}  // namespace

Family convolution_operators() { return kConvolutionOperators; }

}  // namespace swath::import::onnx
