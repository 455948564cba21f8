// Turns the float operations between Dequantize and Quantize into integer ones.
//
// A Dequantize sinks below whatever only moves elements, and below the convolutions that can sum
// its integers. A Quantize then looks back for an operation that can give its bytes directly.
// Activations are uint8 throughout: int8 ones get a Lookup at each end, and most of those cancel.

#include <algorithm>

#include "ir/elements.h"
#include "passes/axis_order.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

using ir::Conv;
using Port = ir::Combine::Port;

// Importers put a transposition and a reshape or two after an operation.
constexpr int kMaxViews = 6;

bool is_usable(double scale) { return std::isnormal(static_cast<float>(scale)) && scale > 0; }

// The one scale and zero point of a Quantize or Dequantize node.
std::optional<Port> port_of(const Rewriter& graph, std::span<const Value> inputs) {
  const auto scale = sole_number(graph, inputs[1]);
  const auto zero_point = sole_number(graph, inputs[2]);
  if (!scale || !zero_point || !is_usable(*scale) || graph.dtype(inputs[1]) != DType::kFloat32)
    return std::nullopt;
  return Port{static_cast<float>(*scale), static_cast<int>(*zero_point)};
}

template <typename Op>
Value with_port(Rewriter& graph, Op op, Value x, Port port, DType integers = DType::kUInt8) {
  const Shape shape(graph.rank(x), 1);
  return graph.add(op, {x, graph.constant(ir::filled(DType::kFloat32, shape, port.scale)),
                        graph.constant(ir::filled(integers, shape, port.zero_point))});
}

Value flip_sign(Rewriter& graph, Value x) {
  const DType other = graph.dtype(x) == DType::kInt8 ? DType::kUInt8 : DType::kInt8;
  const Value flipped = graph.add(ir::Lookup::flip_sign(other), {x});
  return tabulate(graph, flipped).value_or(flipped);
}

// The uint8 tensor that a value is dequantised from.
struct Quantized {
  Value bytes;
  Port port;
};

std::optional<Quantized> match_quantized(Rewriter& graph, Value value) {
  // A second reader shares the first one's transposition, as it was before any rule.
  if (const auto transpose = graph.producer<ir::Transpose>(value)) {
    auto x = match_quantized(graph, transpose->inputs[0]);
    if (x) x->bytes = graph.transpose(x->bytes, transpose->op.order);
    return x;
  }
  const auto dequantize = graph.producer<ir::Dequantize>(value);
  const auto port = dequantize ? port_of(graph, dequantize->inputs) : std::nullopt;
  if (!port) return std::nullopt;
  const Value x = dequantize->inputs[0];
  if (graph.dtype(x) == DType::kUInt8) return Quantized{x, *port};
  if (graph.dtype(x) != DType::kInt8) return std::nullopt;
  return Quantized{flip_sign(graph, x), {port->scale, port->zero_point + ir::kSignOffset}};
}

// A tensor that is dequantised with one scale and zero point for each index of its first axis.
struct Filters {
  Value integers;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
};

// Element i of a dense tensor has the parameters at i / stride % size.
struct Spacing {
  int64_t stride = 1;
  int64_t size = 1;
};

std::optional<Spacing> spacing_of(const Shape& parameters, const Shape& shape) {
  const auto varying = std::ranges::find_if(parameters, [](int64_t size) { return size != 1; });
  if (varying == parameters.end()) return Spacing{};
  if (*varying != checked_product(parameters)) return std::nullopt;
  return Spacing{checked_product(std::span(shape).subspan(varying - parameters.begin() + 1)),
                 *varying};
}

std::optional<Spacing> transposed(Spacing spacing, const Shape& shape, const Order& order) {
  Shape parameters(shape.size(), 1);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == spacing.size &&
        checked_product(std::span(shape).subspan(axis + 1)) == spacing.stride) {
      parameters[axis] = spacing.size;
    }
  }
  if (checked_product(parameters) != spacing.size) return std::nullopt;
  return spacing_of(permute(parameters, order), permute(shape, order));
}

// Looks through the reshapes and transposes that bring a format's weights into order.
std::optional<Filters> match_filters(Rewriter& graph, Value weights) {
  std::vector<Value> views;
  Value source = weights;
  for (; graph[source].as<ir::Reshape>() || graph[source].as<ir::Transpose>();
       source = graph[source].inputs[0]) {
    views.insert(views.begin(), source);
  }
  const auto dequantize = graph.producer<ir::Dequantize>(source);
  const auto shape = ir::numbers(graph.shape(weights));
  if (!dequantize || !shape || checked_product(*shape) == 0 || !ir::numbers(graph.shape(source)))
    return std::nullopt;
  const auto scales = constant_elements(graph, dequantize->inputs[1]);
  const auto zero_points = constant_elements(graph, dequantize->inputs[2]);
  if (!scales || !zero_points || scales->dtype() != DType::kFloat32) return std::nullopt;
  if (zero_points->size() != 1 && zero_points->shape() != scales->shape()) return std::nullopt;

  Filters filters{dequantize->inputs[0]};
  std::optional<Spacing> spacing = spacing_of(scales->shape(), *ir::numbers(graph.shape(source)));
  for (const Value view : views) {
    const auto transpose = graph.producer<ir::Transpose>(view);
    const auto before = ir::numbers(graph.shape(filters.integers));
    if (!spacing || !before) return std::nullopt;
    if (transpose) spacing = transposed(*spacing, *before, transpose->op.order);
    filters.integers = transpose ? graph.transpose(filters.integers, transpose->op.order)
                                 : graph.reshape(filters.integers, graph.shape(view));
  }
  const int64_t depth = checked_product(std::span(*shape).subspan(1));
  if (!spacing || (spacing->size > 1 && spacing->stride % depth != 0)) return std::nullopt;
  const std::vector<std::int32_t> zeros = ir::widen<std::int32_t>(*zero_points);
  for (int64_t filter = 0; filter < shape->front(); ++filter) {
    const int64_t index = filter * depth / spacing->stride % spacing->size;
    filters.scales.push_back(scales->values<float>()[index]);
    filters.zero_points.push_back(zeros[index % zeros.size()]);
  }
  if (!std::ranges::all_of(filters.scales, is_usable)) return std::nullopt;
  return filters;
}

// An integer convolution's sums, dequantised with a scale for each channel.
struct Sums {
  Value conv;
  Value scales;
};

std::optional<Sums> match_sums(const Rewriter& graph, Value value) {
  const auto dequantize = graph.sole_producer<ir::Dequantize>(value);
  if (!dequantize || sole_number(graph, dequantize->inputs[2]) != 0) return std::nullopt;
  const Sums sums{dequantize->inputs[0], dequantize->inputs[1]};
  const auto scales = constant_elements(graph, sums.scales);
  if (!graph.sole_producer<Conv>(sums.conv) || graph.dtype(sums.conv) != DType::kInt32)
    return std::nullopt;
  if (!scales || scales->dtype() != DType::kFloat32 || scales->size() != scales->shape().back())
    return std::nullopt;
  return std::ranges::all_of(scales->values<float>(), is_usable) ? std::optional(sums)
                                                                 : std::nullopt;
}

// The int32 vector that `bias` is dequantised from, if it has the scales of the sums.
std::optional<Value> match_bias(Rewriter& graph, Value bias, std::span<const float> scales) {
  const ir::Dims shape = graph.shape(bias);
  if (shape.empty() || ir::product(shape) != shape.back() || shape.back() != std::ssize(scales))
    return std::nullopt;
  const auto filters = match_filters(graph, graph.reshape(bias, {shape.back()}));
  if (!filters || graph.dtype(filters->integers) != DType::kInt32) return std::nullopt;
  // Quantisers multiply the two scales in float32 or in float64.
  const auto is_near = [](float a, float b) { return std::abs(a - b) <= 1e-6F * b; };
  const bool fits = std::ranges::equal(filters->scales, scales, is_near) &&
                    std::ranges::count(filters->zero_points, 0) == std::ssize(scales);
  return fits ? std::optional(filters->integers) : std::nullopt;
}

// Finds what gives the bytes of a float value directly.
struct Requantizer {
  Rewriter& graph;
  Port port;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  bool clamps() const { return std::isfinite(least) || std::isfinite(most); }

  std::optional<Value> operator()(Value value, int views) const {
    const ir::Node node = graph[value];
    if (views == 0 || node.op() == nullptr) return std::nullopt;
    if (node.as<ir::Transpose>() || node.as<ir::Reshape>()) {
      const auto bytes = (*this)(node.inputs[0], views - 1);
      return bytes ? std::optional(graph.add_in_place_of(value, *node.op(), {*bytes}))
                   : std::nullopt;
    }
    if (const auto clamp = match_function(graph, value, Function::kClamp); clamp && !clamps()) {
      return Requantizer{graph, port, clamp->op.alpha, clamp->op.beta}(node.inputs[0], views - 1);
    }
    if (const auto sums = match_sums(graph, value)) return convolution(*sums);
    if (const auto* pointwise = node.as<ir::Pointwise>())
      return arithmetic(value, pointwise->function);
    if (clamps()) return std::nullopt;
    return node.as<ir::Concat>() ? concatenation(value) : average(value);
  }

  Value convolution(const Sums& sums) const {
    auto [op, inputs] = *graph.producer<Conv>(sums.conv);
    const Tensor scales = *constant_elements(graph, sums.scales);
    op.requantization = ir::Requantization::of_product(Rounding::kOnnx, 1, scales.values<float>(),
                                                       port.scale, port.zero_point);
    op.requantization->clamp(least, most, port.scale);
    return graph.add_in_place_of(sums.conv, op, inputs);
  }

  std::optional<Value> arithmetic(Value value, Function function) const {
    using enum Function;
    if (function != kAdd && function != kSubtract && function != kMultiply) return std::nullopt;
    const auto x = match_quantized(graph, graph[value].inputs[0]);
    const auto y = match_quantized(graph, graph[value].inputs[1]);
    if (!x || !y) return std::nullopt;
    ir::Combine op = ir::Combine::of(function, Rounding::kOnnx, x->port, y->port, port);
    op.result.clamp(least, most, port.scale);
    return graph.add_in_place_of(value, op, {x->bytes, y->bytes});
  }

  Value concatenation(Value value) const {
    auto [op, parts] = *graph.producer<ir::Concat>(value);
    for (Value& part : parts) {
      part = with_port(graph, ir::Quantize{}, part, port);
      part = tabulate(graph, part).value_or(part);
    }
    return graph.add_in_place_of(value, op, parts);
  }

  std::optional<Value> average(Value value) const {
    ir::Op op = *graph[value].op();
    auto* const pool = std::get_if<ir::Pool>(&op);
    auto* const reduce = std::get_if<ir::Reduce>(&op);
    const bool is_average = pool != nullptr
                                ? pool->kind != ir::Pool::Kind::kMax
                                : reduce != nullptr && reduce->kind == ir::Reduce::Kind::kMean;
    const auto x = is_average ? match_quantized(graph, graph[value].inputs[0]) : std::nullopt;
    if (!x) return std::nullopt;
    (pool != nullptr ? pool->averaging : reduce->averaging) = ir::Averaging{
        ir::Averaging::Rule::kOnnx, x->port.scale, x->port.zero_point, port.scale, port.zero_point};
    return graph.add_in_place_of(value, op, {x->bytes});
  }
};

// Whether each element of the result is one of the input's, or zero.
bool only_selects(const ir::Node& node) {
  if (const auto* pool = node.as<ir::Pool>()) return pool->kind == ir::Pool::Kind::kMax;
  if (const auto* pad = node.as<ir::Pad>()) return pad->value == 0;
  if (const auto* resize = node.as<ir::Resize>()) return resize->mode == ir::Resize::Mode::kNearest;
  return node.as<ir::Transpose>() || node.as<ir::Reshape>() || node.as<ir::Slice>() ||
         node.as<ir::Broadcast>();
}

}  // namespace

bool is_quantized(const ir::Graph& graph) {
  for (Value value = 0; value < graph.size(); ++value) {
    if (ir::is_byte(graph[value].type.dtype)) return true;
  }
  return false;
}

// op(dequantize(x))  ->  dequantize(op(x)), for an operation that only selects elements.
std::optional<Value> sink_dequantize(Rewriter& graph, Value value) {
  if (!only_selects(graph[value]) || graph.is_constant(value)) return std::nullopt;
  const auto x = match_quantized(graph, graph[value].inputs[0]);
  if (!x) return std::nullopt;
  ir::Op op = *graph[value].op();
  if (auto* const pad = std::get_if<ir::Pad>(&op)) pad->value = x->port.zero_point;
  return with_port(graph, ir::Dequantize{}, graph.add(op, {x->bytes}), x->port);
}

// conv(dequantize(x), dequantize(w), b)  ->  dequantize(conv(x, w)) + b
std::optional<Value> convolve_integers(Rewriter& graph, Value value) {
  auto conv = graph.producer<Conv>(value);
  if (!conv || conv->op.is_integer) return std::nullopt;
  const auto x = match_quantized(graph, conv->inputs[Conv::kData]);
  auto filters = x ? match_filters(graph, conv->inputs[Conv::kWeights]) : std::nullopt;
  if (!filters || !ir::is_byte(graph.dtype(filters->integers))) return std::nullopt;

  const int64_t count = std::ssize(filters->scales);
  conv->op.is_integer = true;
  const Value sums = graph.add(
      conv->op, {x->bytes, filters->integers, graph.constant(ir::filled(DType::kInt32, {count}, 0)),
                 graph.constant(ir::filled(DType::kUInt8, {1}, x->port.zero_point)),
                 graph.constant(Tensor::from({count}, filters->zero_points))});
  for (float& scale : filters->scales) scale *= x->port.scale;
  Shape shape(graph.rank(value), 1);
  const Value zero = graph.constant(ir::filled(DType::kInt32, shape, 0));
  shape.back() = count;
  const Value scales = graph.constant(Tensor::from(shape, filters->scales));
  const Value result = graph.add(ir::Dequantize{}, {sums, scales, zero});
  const Value bias = conv->inputs[Conv::kBias];
  if (is_all_zeros(graph, bias)) return result;
  return graph.apply(Function::kAdd, result, graph.reshape(bias, {shape.begin(), shape.end()}));
}

// dequantize(conv(x, w)) + dequantize(b)  ->  dequantize(conv(x, w, b)), for equal scales.
std::optional<Value> add_integer_bias(Rewriter& graph, Value value) {
  const auto add = match_function(graph, value, Function::kAdd);
  const auto sums = add ? match_sums(graph, add->inputs[0]) : std::nullopt;
  if (!sums || graph.shape(sums->conv) != graph.shape(value)) return std::nullopt;
  auto [op, inputs] = *graph.producer<Conv>(sums->conv);
  const Tensor scales = *constant_elements(graph, sums->scales);
  const auto bias = match_bias(graph, add->inputs[1], scales.values<float>());
  if (!bias || !is_all_zeros(graph, inputs[Conv::kBias]) ||
      graph.shape(*bias) != graph.shape(inputs[Conv::kBias]))
    return std::nullopt;
  inputs[Conv::kBias] = *bias;
  std::vector<Value> operands = graph[add->inputs[0]].inputs;
  operands[0] = graph.add_in_place_of(sums->conv, op, inputs);
  return graph.add(ir::Dequantize{}, operands);
}

// quantize(op(dequantize(x), ...))  ->  op'(x, ...)
std::optional<Value> requantize(Rewriter& graph, Value value) {
  const auto quantize = graph.producer<ir::Quantize>(value);
  auto port = quantize ? port_of(graph, quantize->inputs) : std::nullopt;
  if (!port || !ir::is_byte(graph.dtype(value)) || graph.is_constant(value)) return std::nullopt;
  const bool is_signed = graph.dtype(value) == DType::kInt8;
  if (is_signed) port->zero_point += ir::kSignOffset;
  const Value x = quantize->inputs[0];
  std::optional<Value> bytes;
  if (!quantize->op.ties_away) bytes = Requantizer{graph, *port}(x, kMaxViews);
  if (!is_signed) return bytes;
  return flip_sign(graph, bytes ? *bytes : with_port(graph, quantize->op, x, *port));
}

// The kernels take uint8 or int32, with one scale and zero point for each image:
//   dequantize(x, s, z)  ->  (dequantize(x, 1, 0) - z) * s, and cast(x)  ->  dequantize(x, 1, 0)
std::optional<Value> simplify_dequantize(Rewriter& graph, Value value) {
  const std::vector<Value> inputs = graph[value].inputs;
  const bool is_cast = graph[value].as<ir::Cast>() != nullptr;
  if (!is_cast && !graph[value].as<ir::Dequantize>()) return std::nullopt;
  if (graph.dtype(value) != DType::kFloat32 || graph.is_constant(value)) return std::nullopt;
  const DType from = graph.dtype(inputs[0]);
  if (!ir::is_byte(from) && from != DType::kInt32) return std::nullopt;
  if (const auto x = match_quantized(graph, value))
    return with_port(graph, ir::Dequantize{}, x->bytes, x->port);

  const auto is_per_image = [&](Value parameter) {
    const ir::Dims shape = graph.shape(parameter);
    return shape.empty() || ir::product(shape) == shape[0];
  };
  if (!is_cast && from != DType::kInt8 && graph.rank(value) > 1 && is_per_image(inputs[1]) &&
      is_per_image(inputs[2]))
    return std::nullopt;

  Value result = from == DType::kInt8 ? with_port(graph, ir::Dequantize{},
                                                  flip_sign(graph, inputs[0]), {1, ir::kSignOffset})
                                      : with_port(graph, ir::Dequantize{}, inputs[0], {1, 0}, from);
  if (is_cast) return result;
  if (!is_all_zeros(graph, inputs[2])) {
    result =
        graph.apply(Function::kSubtract, result, graph.add(ir::Cast{DType::kFloat32}, {inputs[2]}));
  }
  return graph.apply(Function::kMultiply, result, inputs[1]);
}

// max_pool(x)  ->  flip(max_pool(flip(x))), for int8.
std::optional<Value> pool_unsigned(Rewriter& graph, Value value) {
  const auto pool = graph.producer<ir::Pool>(value);
  if (!pool || graph.dtype(value) != DType::kInt8) return std::nullopt;
  return flip_sign(graph, graph.add(pool->op, {flip_sign(graph, pool->inputs[0])}));
}

}  // namespace swath::passes
