// Convolutions and matrix products, in floats, in integers, or hybrid.
#include "import/quantized.h"
#include "import/tflite/operators.h"

namespace swath::import::tflite {
namespace {

// What sets one kind of product apart from the others.
struct Product {
  ir::Conv op;
  Operand x;
  Axes order;  // Takes the weights to [O, C / groups, taps...].
  int activation = 0;
  std::optional<bool> is_asymmetric;  // If it is hybrid, and its options say.
  Rounding rounding = Rounding::kTflite;
};

// The weights are input 1, and `data` and `bias` are the places of the other two.
Operand multiply(const Node& node, Product product, int data = 0, int bias = 2) {
  const Declaration& given = node.declared(1);
  const Operand weights = node.raw(1).transpose(product.order);
  const Operand& x = product.x;
  if (given.scales.empty()) {
    const Operand added =
        node.has_input(bias) ? node.real(bias) : x.scalar(0).broadcast({weights.size(0)});
    return activate(x.then(product.op, {weights, added}), product.activation);
  }
  if (given.scales.size() > 1 && given.axis != product.order[0]) {
    throw unsupported("scales along axis {} of the weights are not supported", given.axis);
  }
  const IntegerWeights integers{weights,
                                x.table({std::ssize(given.zero_points)}, given.zero_points)};
  if (x.dtype() == DType::kFloat32) {
    const bool is_asymmetric = product.is_asymmetric.value_or(
        node.scope().file().is_circle() || hybrid_is_asymmetric(given.scales, product.op.groups));
    const Operand y = convolve_hybrid(x, product.op, integers, given.scales, is_asymmetric);
    return activate(node.has_input(bias) ? y + node.real(bias) : y, product.activation);
  }
  const Port from = node.declared(data).port();
  const Port to = node.output().port();
  product.op.requantization = ir::Requantization::of_product(product.rounding, from.scale,
                                                             given.scales, to.scale, to.zero_point);
  fuse_activation(*product.op.requantization, product.activation, to.scale);
  return convolve_integers(x, x.scalar(from.zero_point), product.op, integers,
                           node.has_input(bias) ? std::optional(node.input(bias)) : std::nullopt);
}

Shape weights_shape(const Node& node, std::size_t rank) {
  const auto shape = ir::numbers(node.raw(1).shape());
  if (!shape || shape->size() != rank || checked_product(*shape) == 0) {
    throw malformed("expected weights with {} fixed sizes, but got {}", rank, node.raw(1).shape());
  }
  return *shape;
}

template <typename Options>
ir::Window plane_window(const Options& options, const Operand& x, const Shape& weights) {
  return {window_axis(options.padding(), x.size(1), weights[1], options.stride_h(),
                      options.dilation_h()),
          window_axis(options.padding(), x.size(2), weights[2], options.stride_w(),
                      options.dilation_w())};
}

int64_t channels_of(const Operand& x) {
  if (!x.shape().back().is_number()) throw unsupported("channels that vary are not supported");
  return x.shape().back().number();
}

Outputs conv(Node& node) {
  const auto& options = required(node.op().options_as_Conv2D());
  const Operand x = node.input_of_rank(0, 4);
  const Shape weights = weights_shape(node, 4);
  const int64_t groups =
      x.size(3).is_number() ? std::max<int64_t>(1, channels_of(x) / weights[3]) : 1;
  return {multiply(
      node, {{plane_window(options, x, weights), groups}, x, {0, 3, 1, 2}, options.activation()})};
}

Outputs depthwise_conv(Node& node) {
  const auto& options = required(node.op().options_as_DepthwiseConv2D());
  const Operand x = node.input_of_rank(0, 4);
  const ir::Conv op{plane_window(options, x, weights_shape(node, 4)), channels_of(x)};
  return {multiply(node, {op, x, {3, 0, 1, 2}, options.activation(), /*is_asymmetric=*/true})};
}

Outputs conv_3d(Node& node) {
  const auto& options = required(node.op().options_as_Conv3D());
  const Operand x = node.input_of_rank(0, 5);
  const Shape weights = weights_shape(node, 5);
  const ir::Window window{window_axis(options.padding(), x.size(1), weights[0], options.stride_d(),
                                      options.dilation_d()),
                          window_axis(options.padding(), x.size(2), weights[1], options.stride_h(),
                                      options.dilation_h()),
                          window_axis(options.padding(), x.size(3), weights[2], options.stride_w(),
                                      options.dilation_w())};
  return {multiply(node, {{window}, x, {4, 3, 0, 1, 2}, options.activation()})};
}

// Its padding is that of the convolution from its output to its input.
Outputs transpose_conv(Node& node) {
  const auto& options = required(node.op().options_as_TransposeConv());
  const Operand x = node.input_of_rank(2, 4);
  const Shape weights = weights_shape(node, 4);
  const ir::Dims output = node.known_sizes(0);
  expect_length("the output's shape", output.size(), 4);
  ir::Conv op{.transposed = true};
  for (const auto& [axis, stride] : {std::pair(1, options.stride_h()), {2, options.stride_w()}}) {
    const ir::Dim past_last_stride = output[axis] - x.size(axis) * stride;
    if (!past_last_stride.is_number())
      throw unsupported("an output size of {} is not supported", output[axis]);
    // Sizes that differ by whole strides have the same padding.
    const int64_t alike = stride + past_last_stride.number() % std::max(stride, 1);
    ir::WindowAxis& along =
        op.window.emplace_back(window_axis(options.padding(), alike, weights[axis], stride));
    along.pad_end = weights[axis] - stride - past_last_stride.number() - along.pad_begin;
  }
  return {
      multiply(node, {op, x, {0, 3, 1, 2}, options.activation(), /*is_asymmetric=*/true}, 2, 3)};
}

// MediaPipe's. Its options are a C struct: the padding (1 for same), and the strides of x and y.
Outputs transpose_conv_with_bias(Node& node) {
  std::array<std::int32_t, 3> options{};
  const auto bytes = to_vector<std::uint8_t>(node.op().custom_options());
  if (bytes.size() < sizeof(options)) throw malformed("its options are cut off");
  std::memcpy(options.data(), bytes.data(), sizeof(options));
  const Operand x = node.input_of_rank(0, 4);
  const Shape weights = weights_shape(node, 4);
  ir::Conv op{.transposed = true};
  for (const int axis : {1, 2}) {
    if (!x.size(axis).is_number()) throw unsupported("sizes that vary are not supported");
    op.window.push_back(
        window_axis(options[0] - 1, x.size(axis), weights[axis], options[3 - axis]));
  }
  return {multiply(node, {op, x, {0, 3, 1, 2}})};
}

// `x` as rows of the weights' depth, times weights that `order` takes to [outputs, depth].
Operand multiply_rows(const Node& node, const Operand& x, const Axes& order, int activation,
                      bool is_asymmetric) {
  const int64_t depth = weights_shape(node, 2)[order[1]];
  // So LiteRT has it, though only with a scale for each channel.
  const bool rounds_once = node.declared(1).scales.size() > 1 && !node.scope().file().is_circle();
  const Operand rows = x.reshape({floor_div(ir::product(x.shape()), depth), depth});
  return multiply(node, {{},
                         rows,
                         order,
                         activation,
                         is_asymmetric,
                         rounds_once ? Rounding::kTfliteSingle : Rounding::kTflite});
}

Operand with_leading_axes_of(const Operand& x, const Operand& rows) {
  ir::Dims shape = sizes_between(x.shape(), 0, x.rank() - 1);
  shape.push_back(rows.size(1));
  return rows.reshape(shape);
}

Outputs fully_connected(Node& node) {
  const auto& options = required(node.op().options_as_FullyConnected());
  if (options.weights_format() != 0) throw unsupported("shuffled weights are not supported");
  const Operand y =
      multiply_rows(node, node.input(0), {0, 1}, options.activation(), options.asymmetric());
  return {options.keeps_rank() ? with_leading_axes_of(node.input(0), y) : y};
}

Outputs batch_matmul(Node& node) {
  const auto& options = required(node.op().options_as_BatchMatMul());
  if (node.declared(1).constant && node.declared(1).shape.size() == 2) {
    const Operand x = transposed_if(options.transposes_x(), node.input(0));
    const Axes order = options.transposes_y() ? Axes{0, 1} : Axes{1, 0};
    return {with_leading_axes_of(x, multiply_rows(node, x, order, 0, options.asymmetric()))};
  }
  return {transposed_if(options.transposes_x(), node.real(0))
              .matmul(transposed_if(options.transposes_y(), node.real(1)))};
}

constexpr auto kConvolutionOperators = std::to_array<Operator>({
    {3, "CONV_2D", conv},
    {4, "DEPTHWISE_CONV_2D", depthwise_conv},
    {9, "FULLY_CONNECTED", fully_connected},
    {67, "TRANSPOSE_CONV", transpose_conv},
    {126, "BATCH_MATMUL", batch_matmul},
    {132, "CONV_3D", conv_3d},
    {kCustom, "Convolution2DTransposeBias", transpose_conv_with_bias},
});

}  // namespace

Family convolution_operators() { return kConvolutionOperators; }

}  // namespace swath::import::tflite
