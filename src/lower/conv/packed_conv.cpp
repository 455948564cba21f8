#include "lower/conv/packed_conv.h"

#include <limits>

#include "lower/conv/depthwise.h"
#include "lower/conv/direct.h"
#include "lower/conv/phases.h"
#include "lower/conv/winograd.h"
#include "lower/cost_model.h"
#include "lower/tiles/conv.h"

namespace swath::lower {

PackedConv::PackedConv(const Target& target, PagePool& pool, const ir::Conv& op,
                       const Tensor& weights, const Tensor& bias)
    : target_(target),
      pool_(pool),
      op_(op),
      weights_shape_(weights.shape()),
      is_depthwise_(suits_depthwise(target, op, weights_shape_)),
      bias_(round_up(bias.size(), target.lanes())) {
  // A sum that starts from +0 keeps its sign whether or not zeros are skipped.
  std::ranges::transform(bias.values<float>(), bias_.begin(), [](float x) { return x + 0.0F; });

  op_.transposed = op.transposed && !op.window.empty();
  const int64_t groups = is_depthwise_ ? 1 : op.groups;
  for (const Layout& taps : op_.transposed ? tap_classes(op.window, weights_shape_)
                                           : std::vector{Layout::dense(weights_shape_)}) {
    Filters filters(target,
                    {.groups = groups,
                     .filters = weights_shape_[0] / groups,
                     .taps = checked_product(taps.shape().subspan(2)),
                     .channels = weights_shape_[1],
                     .width = is_depthwise_ ? target.lanes() : target.panel_width()},
                    pool);
    filters.pack({const_cast<void*>(weights.data()), taps});
    parts_.push_back({taps, std::move(filters)});
  }
}

Tensor PackedConv::weights() const {
  Tensor weights(DType::kFloat32, weights_shape_);
  for (const Part& part : parts_) part.filters.unpack({weights.data(), part.taps});
  return weights;
}

std::unique_ptr<ConvAlgorithm> PackedConv::algorithm_for(const Shape& input, const Shape& output,
                                                         bool data_has_zeros) {
  const Geometry geometry = Geometry::of(input, output, op_.window, op_.groups);
  if (!op_.transposed) return choose(geometry, parts_.front(), data_has_zeros);
  return make_transposed(geometry, [&](const Geometry& phase, std::size_t tap_class) {
    return choose(phase, parts_[tap_class], data_has_zeros);
  });
}

std::unique_ptr<ConvAlgorithm> PackedConv::choose(const Geometry& geometry, Part& part,
                                                  bool data_has_zeros) {
  if (is_depthwise_) return make_depthwise(target_, geometry, part.filters);

  const Box all(geometry.output);
  const std::optional<ConvMethod> forced = target_.forced.conv_method;
  const auto cycles = [&](ConvMethod method, const Work& work) {
    return method == forced ? 0 : CostModel(target_.caches).cycles(work);
  };

  std::unique_ptr<ConvAlgorithm> direct;
  double least = std::numeric_limits<double>::infinity();
  for (const ConvMethod method : {ConvMethod::kDirect, ConvMethod::kSkipZeros,
                                  ConvMethod::kSkipPadding, ConvMethod::kNarrow}) {
    if (method == ConvMethod::kSkipZeros && !data_has_zeros && method != forced) continue;
    if (!suits_direct(target_, geometry, part.filters, method)) continue;
    if (method == ConvMethod::kNarrow && !part.narrow) {
      part.narrow = std::make_unique<NarrowProduct>(target_, part.filters, pool_);
    }
    auto candidate = make_direct(target_, geometry, part.filters, method, part.narrow.get());
    const double cost = cycles(method, candidate->work(all));
    if (cost >= least) continue;
    least = cost;
    direct = std::move(candidate);
  }

  std::optional<WinogradScheme> best;
  for (const ConvMethod method : {ConvMethod::kWinograd2, ConvMethod::kWinograd4}) {
    // Larger tiles let a sample disturb outputs whose window misses it.
    if (method == ConvMethod::kWinograd4 && target_.precision == Precision::kHighest) continue;
    auto scheme = WinogradScheme::of(geometry.window, method == ConvMethod::kWinograd2 ? 2 : 4);
    if (!scheme || target_.streams) continue;
    const double cost =
        cycles(method, winograd_work(target_, geometry, *scheme, part.filters, all));
    if (cost >= least) continue;
    least = cost;
    best = std::move(scheme);
  }
  if (part.filters.are_finite() &&
      are_tiles_quicker(target_, geometry, TileRows::Elements::kFloats, least)) {
    if (!part.split) part.split = std::make_unique<TileWeights>(target_, part.filters, pool_);
    return make_split_conv(target_, geometry, *part.split, part.filters);
  }
  if (!best) return direct;
  return make_winograd(target_, geometry, part.winograd.get(*best, target_, part.filters, pool_),
                       part.filters);
}

}  // namespace swath::lower
