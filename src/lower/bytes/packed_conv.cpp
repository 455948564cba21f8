#include "lower/bytes/packed_conv.h"

#include <numeric>

#include "lower/bytes/winograd.h"
#include "lower/conv/phases.h"
#include "lower/cost_model.h"
#include "lower/tiles/conv.h"

namespace swath::lower {
namespace {

class IntegerConvStage final : public Stage {
 public:
  explicit IntegerConvStage(std::unique_ptr<ConvAlgorithm> algorithm)
      : algorithm_(std::move(algorithm)) {}

  std::string algorithm() const override { return algorithm_->name(); }
  int64_t grain(int axis) const override { return algorithm_->grain(axis); }
  Work work(const Box& box) const override { return algorithm_->work(box); }
  void reserve(const Box& box, Scratch& scratch) const override {
    algorithm_->reserve(box, scratch);
  }

  bool accepts_input(int input, const Layout& layout) const override {
    return input != kData || algorithm_->accepts_data(layout);
  }

  Box footprint(int input, const Box& box) const override {
    return input == kData ? algorithm_->footprint(box)
                          : Box(std::array<int64_t, 1>{}).with(0, box[0]);
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const View& zero_points = inputs[kZeroPoints];
    const int64_t step = zero_points.layout.strides[0] == 0 ? box[0].size() : 1;
    for (int64_t image = box[0].begin; image < box[0].end; image += step) {
      const int zero_point = zero_points.as<kernels::Byte>()[zero_points.layout.offset_of({image})];
      algorithm_->run(box.with(0, {image, image + step}),
                      {.data = inputs[kData], .output = output, .zero_point = zero_point}, scratch);
    }
  }

 private:
  static constexpr int kData = 0;
  static constexpr int kZeroPoints = 1;

  std::unique_ptr<ConvAlgorithm> algorithm_;
};

}  // namespace

PackedIntegerConv::PackedIntegerConv(const Target& target, PagePool& pool, const ir::Conv& op,
                                     const Tensor& weights, const Tensor& bias,
                                     const Tensor& weight_zero_points, int usual_zero_point)
    : target_(target),
      pool_(pool),
      op_(op),
      weights_dtype_(weights.dtype()),
      weights_shape_(weights.shape()) {
  std::ranges::copy(weight_zero_points.values<std::int32_t>(), std::back_inserter(zero_points_));
  op_.transposed = op.transposed && !op.window.empty();
  const bool has_quads = target.kernels.bytes.of_quads.dot != nullptr;
  fits_in_quads_ = (has_quads || target.kernels.tiles) && fit_in_quads(weights, zero_points_);
  const int64_t per_word = has_quads && fits_in_quads_ ? kernels::kWordBytes : 2;
  // A phase's taps are neighbours unless the dilation has a factor that the stride lacks.
  ir::Window spacing = op.window;
  for (ir::WindowAxis& axis : spacing) {
    if (op_.transposed) axis.dilation /= std::gcd(axis.dilation, axis.stride);
  }
  const int64_t groups =
      word_order(spacing, op.groups, weights_shape_, per_word).is_depthwise ? 1 : op.groups;
  if (op.requantization)
    finish_.emplace(target, *op.requantization, groups, weights_shape_[0] / groups);
  for (const Layout& taps : op_.transposed ? tap_classes(op.window, weights_shape_)
                                           : std::vector{Layout::dense(weights_shape_)}) {
    const WordOrder order = word_order(spacing, op.groups, taps.shape(), per_word);
    parts_.push_back(
        {taps,
         WordFilters(target, WordWeights(target, pool, order, groups, weights, taps, zero_points_),
                     bias.values<std::int32_t>(), usual_zero_point,
                     finish_ ? finish_->get() : kernels::kNoFinish)});
  }
}

Tensor PackedIntegerConv::weights() const {
  Tensor weights(weights_dtype_, weights_shape_);
  for (const Part& part : parts_) part.words.weights().unpack(weights, zero_points_);
  return weights;
}

std::unique_ptr<Stage> PackedIntegerConv::stage_for(const Shape& input, const Shape& output) {
  const Geometry geometry = Geometry::of(input, output, op_.window, op_.groups);
  const auto product = [&](const Geometry& phase, std::size_t part) {
    return choose(phase, parts_[part]);
  };
  return std::make_unique<IntegerConvStage>(op_.transposed ? make_transposed(geometry, product)
                                                           : product(geometry, 0));
}

std::unique_ptr<ConvAlgorithm> PackedIntegerConv::choose(const Geometry& geometry, Part& part) {
  const WordWeights& plain = part.words.weights();
  const Box all(geometry.output);
  const CostModel costs(target_.caches);
  auto direct = make_word_product(target_, geometry, part.words);
  const double cycles = costs.cycles(direct->work(all));
  if (target_.kernels.tiles && fits_in_quads_ && !plain.order().is_depthwise &&
      are_tiles_quicker(target_, geometry, TileRows::Elements::kBytes, cycles)) {
    if (!part.tiles) {
      part.tiles =
          std::make_unique<TileWeights>(weights(), part.taps, zero_points_, op_.groups, pool_);
    }
    return make_byte_tile_conv(target_, geometry, *part.tiles, part.words);
  }

  const auto scheme = integer_winograd_scheme(geometry, plain.order());
  if (!scheme || target_.streams) return direct;
  if (target_.forced.conv_method != ConvMethod::kWinograd2 &&
      costs.cycles(winograd_work(target_, geometry, *scheme, plain.filters(), all)) >= cycles) {
    return direct;
  }
  return make_integer_winograd(
      target_, geometry, part.winograd.get(*scheme, target_, plain.filters(), pool_), part.words);
}

}  // namespace swath::lower
