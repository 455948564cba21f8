// No call below has two arguments that draw random numbers. Compilers evaluate arguments in
// different orders, and a seed must give the same graph under each.
#include "support/random_graph.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>

#include "support/network.h"

namespace swath::testing {
namespace {

using enum Function;
using ir::Value;

// Blocks that enlarge a tensor leave larger ones alone.
constexpr int64_t kMaxElementsToGrow = 1500;

// Far more than networks use, so that a nearly constant row does not magnify its rounding errors.
constexpr double kEpsilon = 0.1;

class Generator {
 public:
  explicit Generator(Random& random) : random_(random), net_(random) {}

  RandomGraph generate() {
    Value x = image();
    for (int64_t blocks = random_.between(2, 7); blocks > 0; --blocks) {
      earlier_.push_back(x);
      x = block(x);
      if (blocks > 1 && random_.chance(0.1)) output(x);
    }
    output(random_.chance(0.3) ? head(x) : x);
    return {net_.graph(), net_.random_inputs()};
  }

 private:
  Value block(Value x) {
    using G = Generator;
    static constexpr std::array kBlocks{
        &G::conv_layer, &G::conv_layer, &G::conv_layer,     &G::conv_layer,  &G::transposed_conv,
        &G::residual,   &G::residual,   &G::squeeze_excite, &G::pool,        &G::activation,
        &G::norm,       &G::branches,   &G::gated_split,    &G::shuffle,     &G::pad,
        &G::resize,     &G::crop,       &G::skip,           &G::channel_mlp, &G::spatial_gate,
        &G::attention,  &G::softmax,    &G::depth_to_space};
    return (this->*kBlocks[random_.between(0, std::ssize(kBlocks) - 1)])(x);
  }

  Value image() {
    const auto axes = random_.one_of({1, 2, 2, 2, 3});
    const int64_t longest = std::array{60, 13, 6}[axes - 1];
    const auto size = [&](const char* name, int64_t number) {
      return random_.chance(0.15) ? net_.symbol(name, number) : ir::Dim(number);
    };
    ir::Dims shape{size("batch", random_.one_of({1, 1, 2, 3})), channel_count()};
    for (int axis = 0; axis < axes; ++axis) {
      shape.push_back(size(std::array{"u", "v", "w"}[axis], random_.between(2, longest)));
    }
    return net_.float_input("x", shape);
  }

  void output(Value x) { net_.output(fmt::format("y{}", net_.graph().outputs().size()), x); }

  int64_t channel_count() { return random_.between(1, random_.one_of({4, 16, 40})); }
  bool may_grow(Value x) { return net_.evaluate(product(net_.shape(x))) <= kMaxElementsToGrow; }

  int64_t divisor_of(int64_t number) {
    int64_t divisor = random_.between(1, number);
    while (number % divisor != 0) --divisor;
    return divisor;
  }

  Value with_channels(Value x, int64_t multiple) {
    if (net_.channels(x) % multiple == 0) return x;
    return net_.conv(x, multiple * random_.between(1, 32 / multiple));
  }

  // No window lies wholly in the padding, and the input is long enough for one.
  ir::Window window(Value x) {
    ir::Window axes;
    for (int axis = 2; axis < net_.rank(x); ++axis) {
      ir::WindowAxis next{.taps = random_.one_of({1, 2, 3, 3, 3, net_.rank(x) == 5 ? 3 : 5}),
                          .stride = random_.one_of({1, 1, 1, 2, 2, 3}),
                          .dilation = random_.one_of({1, 1, 1, 2})};
      if (next.span() > net_.size(x, axis)) next.dilation = 1;
      if (next.span() > net_.size(x, axis) || random_.chance(0.2)) {
        next.padding = random_.one_of({ir::Padding::kSameUpper, ir::Padding::kSameLower});
      } else if (random_.chance(0.6)) {
        next.pad_begin = random_.between(0, next.taps - 1);
        next.pad_end = random_.between(0, next.taps - 1);
      }
      axes.push_back(next);
    }
    return axes;
  }

  // Dense, grouped or depthwise.
  Value grouped_conv(Value x, ir::Conv op) {
    const int64_t channels = net_.channels(x);
    op.groups = random_.one_of<int64_t>({1, 1, 1, divisor_of(channels), channels});
    const bool is_depthwise = op.groups == channels && random_.chance(0.7);
    return net_.conv(x, is_depthwise ? channels : round_up(channel_count(), op.groups), op);
  }

  Value conv_layer(Value x) {
    const ir::Window common = same_window(net_.spatial_rank(x), random_.one_of({1, 3}));
    x = grouped_conv(x, {random_.chance(0.5) ? window(x) : common});
    if (random_.chance(0.5)) x = net_.batch_norm(x);
    return random_.chance(0.7) ? activation(x) : x;
  }

  Value transposed_conv(Value x) {
    if (!may_grow(x)) return conv_layer(x);
    ir::Conv op{.transposed = true};
    for (int axis = 0; axis < net_.spatial_rank(x); ++axis) {
      ir::WindowAxis next{.taps = random_.between(1, net_.rank(x) == 5 ? 2 : 4),
                          .stride = random_.between(1, 2),
                          .dilation = random_.one_of({1, 1, 1, 2})};
      next.pad_begin = random_.between(0, (next.taps - 1) / 2);
      next.pad_end = random_.between(1 - next.stride, (next.taps - 1) / 2);
      op.window.push_back(next);
    }
    x = grouped_conv(x, op);
    return random_.chance(0.5) ? activation(net_.batch_norm(x)) : x;
  }

  Value pool(Value x) {
    using enum ir::Pool::Kind;
    ir::Pool op{random_.one_of({kMax, kAverage, kAverageWithPadding}), window(x)};
    for (ir::WindowAxis& axis : op.window) {
      axis.keeps_overhang = axis.padding == ir::Padding::kExplicit && random_.chance(0.2);
    }
    return net_.pool(x, op);
  }

  Value activation(Value x) {
    const auto gated_by = [&](Value gate) { return net_.apply(kMultiply, x, gate); };
    const auto with = [&](Function function, Value operand, double number) {
      return net_.apply(function, operand, net_.number(number));
    };
    switch (random_.between(0, 11)) {
      case 0:
        return net_.clamp(net_.relu(x), -1, 1.5);
      case 1:
        return gated_by(net_.apply(kSigmoid, x));
      case 2:
        return gated_by(net_.pointwise({kHardSigmoid, 0.2, 0.5}, {x}));
      case 3:
        return with(kDivide, gated_by(net_.clamp(with(kAdd, x, 3), 0, 6)), 6);
      case 4: {
        const Value erf = net_.apply(kErf, with(kDivide, x, std::numbers::sqrt2));
        return with(kMultiply, gated_by(with(kAdd, erf, 1)), 0.5);
      }
      case 5:
        return net_.apply(kPrelu, x, random_.chance(0.5) ? net_.per_channel(x) : net_.number(0.25));
      case 6:
        return net_.pointwise({random_.one_of({kLeakyRelu, kElu}), 0.3}, {x});
      case 7:
        return net_.apply(random_.one_of({kTanh, kSigmoid, kSoftplus, kAbs, kNegate}), x);
      case 8: {
        const Function function = random_.one_of({kAdd, kSubtract, kMultiply, kDivide, kMinimum});
        return net_.apply(function, x, net_.per_channel(x, 0.5F, 1.5F));
      }
      default:
        return net_.relu(x);
    }
  }

  Value norm(Value x) {
    if (random_.chance(0.4)) return net_.batch_norm(x);
    const Value normalized = net_.group_norm(x, divisor_of(net_.channels(x)), kEpsilon);
    return net_.batch_norm(normalized);
  }

  Value combine(Value a, Value b) {
    if (random_.chance(0.5)) std::swap(a, b);
    return net_.apply(random_.one_of({kAdd, kAdd, kAdd, kSubtract, kMultiply, kMaximum}), a, b);
  }

  // A plain or an inverted bottleneck, whose shortcut may be a convolution too.
  Value residual(Value x) {
    const int64_t width = channel_count();
    Value y = activation(net_.conv(x, width));
    y = activation(net_.batch_norm(net_.conv(y, width, 3, random_.chance(0.5) ? width : 1)));
    y = net_.batch_norm(net_.conv(y, net_.channels(x)));
    y = combine(y, random_.chance(0.3) ? net_.conv(x, net_.channels(x)) : x);
    return random_.chance(0.5) ? activation(y) : y;
  }

  Value squeeze_excite(Value x) {
    const Value squeezed = net_.relu(net_.conv(net_.global_average(x), random_.between(1, 8)));
    const Value gate = net_.apply(kSigmoid, net_.conv(squeezed, net_.channels(x)));
    return conv_layer(net_.apply(kMultiply, gate, x));
  }

  Value branches(Value x) {
    std::vector<Value> parts{activation(net_.conv(x, random_.between(1, 16), 3))};
    if (random_.chance(0.5)) {
      const auto kind = random_.one_of({ir::Pool::Kind::kAverageWithPadding, ir::Pool::Kind::kMax});
      const Value pooled = net_.pool(x, {kind, same_window(net_.spatial_rank(x), 3)});
      parts.push_back(activation(net_.conv(pooled, random_.between(1, 8))));
    }
    if (net_.channels(x) <= 24) parts.insert(parts.begin() + random_.between(0, 1), x);
    return net_.add(ir::Concat{1}, parts);
  }

  Value gated_split(Value x) {
    x = with_channels(x, 2);
    const int64_t half = net_.channels(x) / 2;
    const bool interleaved = random_.chance(0.3);
    const int64_t step = interleaved ? 2 : 1;
    const Value signal = net_.slice(x, 1, {0, half, step});
    const Value gate = net_.slice(x, 1, {interleaved ? 1 : half, half, step});
    if (random_.chance(0.5)) return net_.add(ir::Concat{1}, {signal, net_.conv(gate, half)});
    return net_.apply(kMultiply, signal, net_.apply(kSigmoid, gate));
  }

  Value shuffle(Value x) {
    const int64_t groups = random_.between(2, 3);
    return net_.shuffle_channels(with_channels(x, groups), groups);
  }

  Value depth_to_space(Value x) {
    return net_.depth_to_space(with_channels(x, int64_t{1} << net_.spatial_rank(x)));
  }

  Value pad(Value x) {
    using enum ir::Pad::Mode;
    if (!may_grow(x)) return crop(x);
    const auto mode = random_.one_of({kConstant, kConstant, kConstant, kEdge, kReflect, kWrap});
    int64_t most = 2;
    for (int axis = 2; axis < net_.rank(x); ++axis) most = std::min(most, net_.size(x, axis) - 1);
    const std::array sizes{random_.between(0, most), random_.between(0, most)};
    x = net_.pad(x, sizes[0], sizes[1], mode, random_.one_of({0.0, 0.0, 0.0, 0.5}));
    return random_.chance(0.7) ? conv_layer(x) : pool(x);
  }

  Value crop(Value x) {
    const auto axis = static_cast<int>(random_.between(1, net_.rank(x) - 1));
    const ir::Dim size = net_.shape(x)[axis];
    if (net_.size(x, axis) < 3) return x;
    return net_.slice(x, axis,
                      random_.one_of<ir::Slice::Axis>(
                          {{1, size - 2}, {0, ceil_div(size, 2), 2}, {size - 1, size, -1}}));
  }

  Value resize(Value x) {
    using enum ir::Resize::Mapping;
    using Mode = ir::Resize::Mode;
    ir::Resize op{.mode = random_.one_of({Mode::kNearest, Mode::kLinear}),
                  .mapping = random_.one_of({kHalfPixel, kAlignCorners, kAsymmetric}),
                  .rounding = ir::Resize::Rounding::kFloor};
    for (const ir::Dim& size : net_.shape(x)) {
      const bool is_spatial = op.axes.size() >= 2;
      const ir::Dim resized = may_grow(x) ? size * 2 - random_.between(0, 1) : ceil_div(size, 2);
      op.axes.push_back({is_spatial ? resized : size});
    }
    return net_.add(op, {x});
  }

  // Meets an earlier tensor of the same shape, or else a second input.
  Value skip(Value x) {
    const auto fits = [&](Value other) { return other != x && net_.shape(other) == net_.shape(x); };
    const auto found = std::ranges::find_if(earlier_, fits);
    if (found != earlier_.end()) return net_.apply(kAdd, x, activation(*found));
    if (!ir::numbers(net_.shape(x))) return activation(x);
    const std::string name = fmt::format("x{}", net_.graph().inputs().size());
    return combine(x, net_.float_input(name, net_.shape(x)));
  }

  // As in ConvNeXt.
  Value channel_mlp(Value x) {
    Value y = net_.layer_norm(net_.to_channels_last(x), kEpsilon);
    y = net_.apply(kGelu, net_.linear(y, channel_count()));
    y = net_.to_channels_first(net_.linear(y, net_.channels(x)));
    return net_.apply(kAdd, x, net_.apply(kMultiply, net_.per_channel(x), y));
  }

  Value spatial_gate(Value x) {
    using enum ir::Reduce::Kind;
    const auto axis = static_cast<int>(random_.between(1, net_.rank(x) - 1));
    const Value summary = net_.add(ir::Reduce{random_.one_of({kMean, kMax, kMin}), {axis}}, {x});
    const Value gate = net_.apply(kSigmoid, summary);
    return net_.apply(kMultiply, x,
                      random_.chance(0.3) ? net_.broadcast(gate, net_.shape(x)) : gate);
  }

  // [batch, channels, pixels]
  Value flatten_pixels(Value x) {
    const ir::Dims shape = net_.shape(x);
    return net_.reshape(x, {shape[0], shape[1], ir::product(std::span(shape).subspan(2))});
  }

  // Between channels, so that its cost is linear in the pixels.
  Value attention(Value x) {
    const Value rows = flatten_pixels(net_.apply(kTanh, x));
    const Value scores = net_.matmul(rows, net_.transpose(rows, {0, 2, 1}));
    const auto pixels = static_cast<double>(net_.size(rows, 2));
    const Value weights =
        net_.add(ir::Softmax{2}, {net_.apply(kDivide, scores, net_.number(pixels))});
    return net_.apply(kAdd, x, net_.reshape(net_.matmul(weights, rows), net_.shape(x)));
  }

  Value softmax(Value x) {
    const auto axis = static_cast<int>(random_.between(1, net_.rank(x) - 1));
    return net_.add(ir::Softmax{axis}, {x});
  }

  // A detector's or a classifier's.
  Value head(Value x) {
    if (random_.chance(0.5)) {
      const Value first = flatten_pixels(net_.conv(x, net_.channels(x)));
      return net_.apply(kSigmoid, net_.add(ir::Concat{2}, {first, flatten_pixels(x)}));
    }
    const Value features =
        net_.reshape(net_.global_average(x), {net_.shape(x)[0], net_.channels(x)});
    const Value logits = net_.linear(features, random_.between(4, 40));
    return random_.chance(0.5) ? net_.add(ir::Softmax{1, random_.chance(0.5)}, {logits}) : logits;
  }

  Random& random_;
  Network net_;
  std::vector<Value> earlier_;
};

}  // namespace

RandomGraph random_graph(Random& random) { return Generator(random).generate(); }

}  // namespace swath::testing
