// Operators that rescale data by stored statistics, or by its own.
#include <algorithm>
#include <array>

#include "import/idioms.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;
using Kind = ir::Reduce::Kind;

double read_epsilon(Node& node) { return node.real("epsilon", 1e-5F); }

// Shapes a vector so that it runs along axis 1 of `x`.
Operand along_channels(const Operand& vector, const Operand& x) {
  if (x.rank() < 2) return vector;
  ir::Dims shape(x.rank() - 1, 1);
  shape.front() = x.size(1);
  return vector.reshape(std::move(shape));
}

Operand scale_and_shift(const Operand& x, const Operand& scale, const Operand& shift) {
  return x * along_channels(scale.cast(x.dtype()), x) + along_channels(shift.cast(x.dtype()), x);
}

Outputs batch_normalization(Node& node) {
  // Before opset 14 it is the outputs for statistics that ask for training.
  if (node.flag("training_mode") || node.has_output(1)) {
    throw unsupported("training mode is not supported");
  }
  node.allow("momentum");
  const Operand x = node.input(0);

  // In float64, so that the two factors are rounded only once.
  const auto parameter = [&](int index) { return node.input(index).cast(DType::kFloat64); };
  const Operand scale = parameter(1) / (parameter(4) + read_epsilon(node)).apply(kSqrt);
  const Operand shift = parameter(2) - parameter(3) * scale;
  if (node.flag("spatial", true)) return {scale_and_shift(x, scale, shift)};

  const ir::Dims item = sizes_between(node.input_with_rank(0, 1).shape(), 1, x.rank());
  return {x * scale.cast(x.dtype()).reshape(item) + shift.cast(x.dtype()).reshape(item)};
}

Operand normalize_from(Node& node, const Operand& x, int first_axis) {
  return x.then(ir::Normalize{axis_range(first_axis, x.rank()), read_epsilon(node)});
}

Outputs instance_normalization(Node& node) {
  const Operand normalized = normalize_from(node, node.input_with_rank(0, 3), 2);
  return {scale_and_shift(normalized, node.input(1), node.input(2))};
}

Outputs group_normalization(Node& node) {
  node.allow("stash_type");  // Normalize is at least as exact as any that it can name.
  const Operand x = node.input_with_rank(0, 2);
  const int64_t groups = node.positive("num_groups");
  ir::Dims grouped = x.shape();
  grouped[1] = floor_div(grouped[1], groups);
  grouped.insert(grouped.begin() + 1, groups);
  const Operand normalized = normalize_from(node, x.reshape(grouped), 2);

  // The parameters are per group before opset 21, and per channel from it.
  const Operand scaled = node.opset() < 21 ? normalized : normalized.reshape(x.shape());
  return {scale_and_shift(scaled, node.input(1), node.input(2)).reshape(x.shape())};
}

// The input in the type that statistics are to be computed in, unless its own is wider.
Operand stashed_input(Node& node) {
  const Operand x = node.input(0);
  const DType stash = element_type(node.integer("stash_type", 1));
  return size_of(stash) > size_of(x.dtype()) ? x.cast(stash) : x;
}

Operand root_mean_square(const Operand& x, const Axes& axes, double epsilon) {
  return ((x * x).reduce(Kind::kMean, axes) + epsilon).apply(kSqrt);
}

Outputs layer_normalization(Node& node) {
  const Operand x = node.input(0);
  const int first_axis = resolve_axis(node.integer("axis", -1), x.rank());
  const DType stash = element_type(node.integer("stash_type", 1));
  const Operand scaled = normalize_from(node, x, first_axis) * node.input(1);
  const Operand y = node.has_input(2) ? scaled + node.input(2) : scaled;
  if (!node.is_read(1) && !node.is_read(2)) return {y};

  const Axes axes = axis_range(first_axis, x.rank());
  const Operand mean = x.cast(stash).reduce(Kind::kMean, axes);
  const Operand deviation = root_mean_square(x.cast(stash) - mean, axes, read_epsilon(node));
  return {y, mean, deviation.scalar(1) / deviation};
}

Outputs rms_normalization(Node& node) {
  const Operand x = stashed_input(node);
  const Operand scale = node.input(1);
  const Axes axes = axis_range(resolve_axis(node.integer("axis", -1), x.rank()), x.rank());
  return {(x / root_mean_square(x, axes, read_epsilon(node))).cast(scale.dtype()) * scale};
}

Outputs mean_variance_normalization(Node& node) {
  const DType dtype = node.input(0).dtype();
  const Operand x = node.input(0).at_least_float32();
  const Shape listed = node.attribute<Shape>("axes").value_or(Shape{0, 2, 3});
  const Axes axes = listed.empty() ? axis_range(0, x.rank())
                                   : resolve_axes({listed.begin(), listed.end()}, x.rank());
  const Operand centered = x - x.reduce(Kind::kMean, axes);
  const Operand deviation = root_mean_square(centered, axes, 0) + node.real("epsilon", 1e-9F);
  return {(centered / deviation).cast(dtype)};
}

Outputs lp_normalization(Node& node) {
  const Operand x = node.input(0).at_least_float32();
  const Axes axes = {resolve_axis(node.integer("axis", -1), x.rank())};
  const int64_t p = node.integer("p", 2);
  if (p != 1 && p != 2) throw malformed("p must be 1 or 2, not {}", p);
  const Operand norm = p == 1 ? x.apply(kAbs).reduce(Kind::kSum, axes)
                              : (x * x).reduce(Kind::kSum, axes).apply(kSqrt);
  return {
      norm.apply(kEqual, x.scalar(0)).select(x.scalar(0), x / norm).cast(node.input(0).dtype())};
}

Outputs local_response_normalization(Node& node) {
  const Operand x = node.input_with_rank(0, 2).at_least_float32();
  const int64_t size = node.positive("size");
  // Seen as [batch, channels, rest], the channels are the one spatial axis of a pool.
  const ir::Dim rest = ir::product(sizes_between(x.shape(), 2, x.rank()));
  const ir::Pool neighbors{ir::Pool::Kind::kAverageWithPadding,
                           {{.taps = size, .pad_begin = (size - 1) / 2, .pad_end = size / 2}}};
  const Operand mean_square =
      (x * x).reshape({x.size(0), x.size(1), rest}).then(neighbors).reshape(x.shape());
  const Operand y = normalized_response(x, mean_square, node.real("alpha", 1e-4F),
                                        node.real("bias", 1), node.real("beta", 0.75F));
  return {y.cast(node.input(0).dtype())};
}

constexpr auto kNormalizationOperators = std::to_array<Operator>({
    {"BatchNormalization", 7, batch_normalization},
    {"GroupNormalization", 18, group_normalization},
    {"InstanceNormalization", 6, instance_normalization},
    {"LRN", 1, local_response_normalization},
    {"LayerNormalization", 1, layer_normalization},
    {"LpNormalization", 1, lp_normalization},
    {"MeanVarianceNormalization", 9, mean_variance_normalization},
    {"RMSNormalization", 23, rms_normalization},
});

}  // namespace

Family normalization_operators() { return kNormalizationOperators; }

}  // namespace swath::import::onnx
