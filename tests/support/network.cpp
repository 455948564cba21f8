#include "support/network.h"

#include <cmath>
#include <limits>
#include <numeric>

namespace swath::testing {

using enum Function;
using ir::Value;

ir::Dim Network::symbol(std::string name, int64_t size) {
  symbols_.push_back(size);
  return new_symbol(std::move(name));
}

Value Network::float_input(std::string name, ir::Dims shape) {
  return input(std::move(name), {DType::kFloat32, std::move(shape)});
}

std::vector<Tensor> Network::random_inputs() {
  std::vector<Tensor> tensors;
  for (const ir::Port& port : graph().inputs()) {
    Shape sizes;
    for (const ir::Dim& dim : shape(port.value)) sizes.push_back(evaluate(dim));
    tensors.push_back(random_.tensor(sizes));
  }
  return tensors;
}

Value Network::random_constant(Shape shape, float low, float high) {
  return constant(random_.tensor(std::move(shape), low, high));
}

Value Network::per_channel(Value x, float low, float high) {
  Shape sizes(rank(x), 1);
  sizes[1] = channels(x);
  return random_constant(sizes, low, high);
}

Value Network::random_weights(Shape shape, int64_t terms) {
  const float bound = std::sqrt(3.0F / static_cast<float>(terms));
  return random_constant(std::move(shape), -bound, bound);
}

Value Network::conv(Value x, int64_t filters, const ir::Conv& op) {
  Shape sizes{filters, channels(x) / op.groups};
  for (const ir::WindowAxis& axis : op.window) sizes.push_back(axis.taps);
  const Value weights = random_weights(sizes, checked_product(sizes) / filters);
  return conv(x, op, weights, random_constant({filters}, -0.5F, 0.5F));
}

Value Network::conv(Value x, const ir::Conv& op, Value weights, Value bias) {
  return to_channels_first(add(op, {to_channels_last(x), weights, bias}));
}

Value Network::conv(Value x, int64_t filters, int64_t taps, int64_t groups) {
  return conv(x, filters, ir::Conv{same_window(spatial_rank(x), taps), groups});
}

Value Network::pool(Value x, const ir::Pool& op) {
  return to_channels_first(add(op, {to_channels_last(x)}));
}

Value Network::global_average(Value x) {
  std::vector<int> axes(spatial_rank(x));
  std::ranges::iota(axes, 2);
  return add(ir::Reduce{ir::Reduce::Kind::kMean, axes}, {x});
}

Value Network::batch_norm(Value x) {
  const Value deviation = apply(kSqrt, per_channel(x, 0.5F, 2));
  const Value scale = apply(kDivide, per_channel(x, 0.5F, 1.5F), deviation);
  const Value scaled = apply(kMultiply, x, scale);
  return apply(kAdd, scaled, per_channel(x, -0.5F, 0.5F));
}

Value Network::clamp(Value x, double low, double high) {
  return pointwise({kClamp, low, high}, {x});
}

Value Network::relu(Value x) { return clamp(x, 0, std::numeric_limits<double>::infinity()); }

Value Network::pad(Value x, int64_t begin, int64_t end, ir::Pad::Mode mode, double value) {
  std::vector<ir::Pad::Axis> axes(2);
  axes.resize(rank(x), {begin, end});
  return add(ir::Pad{axes, mode, value}, {x});
}

Value Network::linear(Value x, int64_t outputs) {
  const int64_t inputs = size(x, rank(x) - 1);
  const Value product = matmul(x, transpose(random_weights({outputs, inputs}, inputs), {1, 0}));
  return apply(kAdd, product, random_constant({outputs}, -0.5F, 0.5F));
}

Value Network::layer_norm(Value x, double epsilon) {
  const int axis = rank(x) - 1;
  const Value normalized = add(ir::Normalize{{axis}, epsilon}, {x});
  const Value scaled = apply(kMultiply, normalized, random_constant({size(x, axis)}, 0.5F, 1.5F));
  return apply(kAdd, scaled, random_constant({size(x, axis)}, -0.5F, 0.5F));
}

Value Network::group_norm(Value x, int64_t groups, double epsilon) {
  const ir::Dims sizes = shape(x);
  const ir::Dim members = ir::product(std::span(sizes).subspan(2)) * (channels(x) / groups);
  const Value rows = add(ir::Normalize{{2}, epsilon}, {reshape(x, {sizes[0], groups, members})});
  return reshape(apply(kMultiply, rows, per_channel(rows, 0.5F, 1.5F)), sizes);
}

Value Network::shuffle_channels(Value x, int64_t groups) {
  ir::Dims split = shape(x);
  split[1] = channels(x) / groups;
  split.insert(split.begin() + 1, groups);
  std::vector<int> order(split.size());
  std::ranges::iota(order, 0);
  std::swap(order[1], order[2]);
  return reshape(transpose(reshape(x, split), order), shape(x));
}

Value Network::depth_to_space(Value x) {
  const int axes = spatial_rank(x);
  ir::Dims joined = shape(x);
  joined[1] = channels(x) >> axes;
  ir::Dims split = joined;
  split.insert(split.begin() + 2, axes, 2);
  std::vector<int> order{0, 1};
  for (int axis = 2; axis < rank(x); ++axis) {
    order.insert(order.end(), {axis + axes, axis});
    joined[axis] = joined[axis] * 2;
  }
  return reshape(transpose(reshape(x, split), order), joined);
}

ir::Window same_window(int rank, int64_t taps, int64_t stride) {
  return ir::Window(
      rank, {.taps = taps, .stride = stride, .pad_begin = (taps - 1) / 2, .pad_end = taps / 2});
}

}  // namespace swath::testing
