// Pools, reductions and normalisations.
#include <set>
#include "import/idioms.h"
#include "import/quantized.h"
#include "import/tflite/operators.h"

namespace swath::import::tflite {
namespace {

using enum Function;
using Kind = ir::Reduce::Kind;

ir::Window pool_window(const Node& node, const file::Pool2D& options) {
  const Operand x = node.input_of_rank(0, 4);
  return {window_axis(options.padding(), x.size(1), options.height(), options.stride_h()),
          window_axis(options.padding(), x.size(2), options.width(), options.stride_w())};
}

// Bytes keep their scale. The mean of int8 rounds away from the stored zero, which is 128 here.
template <ir::Pool::Kind kKind>
Outputs pool(Node& node) {
  const auto& options = required(node.op().options_as_Pool2D());
  ir::Pool op{kKind, pool_window(node, options)};
  if (!node.is_quantized()) return {activate(node.real(0).then(op), options.activation())};
  const int zero = unsigned_zero_point(0, node.declared(0).dtype);
  if (kKind != ir::Pool::Kind::kMax)
    op.averaging = ir::Averaging{ir::Averaging::Rule::kNearest, 1, zero, 1, zero};
  const Port to = node.output().port();
  return {
      activate(dequantize(node.input(0).then(op), to.scale, to.zero_point), options.activation())};
}

Outputs l2_pool(Node& node) {
  const auto& options = required(node.op().options_as_Pool2D());
  const Operand x = node.real(0);
  const Operand mean = (x * x).then(ir::Pool{ir::Pool::Kind::kAverage, pool_window(node, options)});
  return {activate(mean.apply(kSqrt), options.activation())};
}

template <Kind kKind>
Outputs reduce(Node& node) {
  std::set<int> distinct;
  for (const int64_t axis : node.known_integers(1))
    distinct.insert(resolve_axis(axis, node.input(0).rank()));
  const Axes axes(distinct.begin(), distinct.end());
  Operand y = node.real(0).reduce(kKind, axes);
  if (node.is_quantized() && kKind == Kind::kMean) {
    const Port from = node.declared(0).port();
    const Port to = node.output().port();
    y = node.input(0).then(ir::Reduce{kKind, axes,
                                      ir::Averaging{ir::Averaging::Rule::kTfliteMean, from.scale,
                                                    from.zero_point, to.scale, to.zero_point}});
  }
  const file::Reducer* const options = node.op().options_as_Reducer();
  return {options != nullptr && options->keeps_axes() ? y : y.squeeze(axes)};
}

template <Kind kExtreme>
Outputs position_of(Node& node) {
  const int axis = node.known_axis(1, node.input(0).rank());
  return {node.input(0).find(kExtreme, axis).squeeze({axis}).cast(node.output().dtype)};
}

Outputs l2_normalize(Node& node) {
  constexpr double kLeastNorm = 1e-6;
  const Operand x = node.real(0);
  return {x / (x * x)
                  .reduce(Kind::kSum, {x.rank() - 1})
                  .apply(kSqrt)
                  .apply(kMaximum, x.scalar(kLeastNorm))};
}

Outputs local_response_norm(Node& node) {
  const auto& options = required(node.op().options_as_LocalResponseNorm());
  const Operand x = node.input_of_rank(0, 4);
  const int64_t taps = 2 * int64_t{options.radius()} + 1;
  const ir::Window window{{}, {}, {taps, 1, 1, options.radius(), options.radius()}};
  const Operand means = (x * x)
                            .unsqueeze({4})
                            .then(ir::Pool{ir::Pool::Kind::kAverageWithPadding, window})
                            .squeeze({4});
  return {normalized_response(x, means, options.alpha() * static_cast<double>(taps), options.bias(),
                              options.beta())};
}

// With three axes, Circle puts the channels second.
Outputs instance_norm(Node& node) {
  const auto& options = required(node.op().options_as_InstanceNorm());
  const bool is_image = node.input(0).rank() != 3;
  node.input_of_rank(0, is_image ? 4 : 3);
  const auto per_channel = [&](int index) {
    const Operand list = node.real(index).flatten_from(0);
    return is_image ? list : list.unsqueeze({1});
  };
  const Operand normalized =
      node.real(0).then(ir::Normalize{is_image ? Axes{1, 2} : Axes{2}, options.epsilon()});
  return {activate(normalized * per_channel(1) + per_channel(2), options.activation())};
}

constexpr auto kReducingOperators = std::to_array<Operator>({
    {-2, "INSTANCE_NORM", instance_norm},
    {1, "AVERAGE_POOL_2D", pool<ir::Pool::Kind::kAverage>},
    {11, "L2_NORMALIZATION", l2_normalize},
    {12, "L2_POOL_2D", l2_pool},
    {13, "LOCAL_RESPONSE_NORMALIZATION", local_response_norm},
    {17, "MAX_POOL_2D", pool<ir::Pool::Kind::kMax>},
    {40, "MEAN", reduce<Kind::kMean>},
    {56, "ARG_MAX", position_of<Kind::kMax>},
    {74, "SUM", reduce<Kind::kSum>},
    {79, "ARG_MIN", position_of<Kind::kMin>},
    {81, "REDUCE_PROD", reduce<Kind::kProduct>},
    {82, "REDUCE_MAX", reduce<Kind::kMax>},
    {89, "REDUCE_MIN", reduce<Kind::kMin>},
    {91, "REDUCE_ANY", reduce<Kind::kMax>},
    {140, "REDUCE_ALL", reduce<Kind::kMin>},
});

}  // namespace

Family reducing_operators() { return kReducingOperators; }

}  // namespace swath::import::tflite
