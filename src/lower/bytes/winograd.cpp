#include "lower/bytes/winograd.h"

namespace swath::lower {
namespace {

class IntegerWinograd final : public WinogradAlgorithm {
 public:
  IntegerWinograd(const Target& target, const Geometry& geometry, const WinogradFilters& filters,
                  const WordFilters& plain)
      : WinogradAlgorithm(target, geometry, filters, plain.weights().filters()),
        plain_(plain),
        zeros_(target.panel_width()) {}

  std::string name() const override { return "integer " + WinogradAlgorithm::name(); }

  void reserve(const Box& box, Scratch& scratch) const override {
    plain_.take_bias(scratch);
    WinogradAlgorithm::reserve(box, scratch);
  }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    ConvOperands with_bias = operands;
    with_bias.bias = reinterpret_cast<const float*>(
        plain_.bias_for(operands.zero_point, plain_.take_bias(scratch)));
    WinogradAlgorithm::run(box, with_bias, scratch);
  }

 private:
  void dot(const kernels::DotArgs& args) const override {
    plain_.product().dot({.input = reinterpret_cast<const kernels::Byte*>(args.input.data),
                          .row_offsets = args.input.row_offsets,
                          .depth_offsets = args.input.depth_offsets,
                          .weights = args.weights,
                          .columns = args.weights_stride,
                          .bias = zeros_.data(),
                          .finish = &kernels::kNoFinish,
                          .output = args.output,
                          .output_stride = args.output_stride,
                          .upcoming = args.upcoming});
  }

  void transform_output(const Call& call, const TileRow& row, int64_t first_tile,
                        Range strip) const override {
    target().kernels.winograd_integer_output(output_args(call, row, first_tile, strip),
                                             plain_.finish(), strip.begin);
  }

  const WordFilters& plain_;
  std::vector<std::int32_t> zeros_;
};

}  // namespace

std::optional<WinogradScheme> integer_winograd_scheme(const Geometry& geometry,
                                                      const WordOrder& order) {
  constexpr int64_t kMostDepth = (INT32_MAX >> kernels::kWinogradFractionBits) / (255 * 255);
  if (order.per_word != 2 || geometry.groups > 1 || order.run_length != geometry.channels() ||
      order.runs * order.run_length > kMostDepth) {
    return std::nullopt;
  }
  return WinogradScheme::of_pairs(geometry.window);
}

std::unique_ptr<ConvAlgorithm> make_integer_winograd(const Target& target, const Geometry& geometry,
                                                     const WinogradFilters& filters,
                                                     const WordFilters& plain) {
  return std::make_unique<IntegerWinograd>(target, geometry, filters, plain);
}

}  // namespace swath::lower
