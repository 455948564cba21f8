#include "lower/conv/winograd.h"

#include "lower/conv/direct.h"

namespace swath::lower {
namespace {

class FloatWinograd final : public WinogradAlgorithm {
 public:
  FloatWinograd(const Target& target, const Geometry& geometry, const WinogradFilters& filters,
                const Filters& plain)
      : WinogradAlgorithm(target, geometry, filters, plain),
        direct_(make_direct(target, geometry, plain, ConvMethod::kDirect)) {}

  void reserve(const Box& box, Scratch& scratch) const override {
    WinogradAlgorithm::reserve(box, scratch);
    Box pixel = box;
    for (int axis = 0; axis < geometry().channel_axis(); ++axis) pixel[axis] = {0, 1};
    direct_->reserve(pixel, scratch);
  }

 private:
  void dot(const kernels::DotArgs& args) const override { target().kernels.dot(args); }

  void transform_output(const Call& call, const TileRow& row, int64_t first_tile,
                        Range strip) const override {
    const auto comes_out_finite = [&](const TileRow& part, int64_t first) {
      return target().kernels.winograd_output(output_args(call, part, first, strip));
    };
    if (comes_out_finite(row, first_tile)) return;
    for (int64_t i = 0; i < row.count; ++i) {
      const TileRow tile = tiles().part(row, {i, i + 1});
      if (!comes_out_finite(tile, first_tile + i)) redo(call, tile, strip);
    }
  }

  void redo(const Call& call, const TileRow& tile, Range strip) const {
    Box elements = call.box.pixels();
    for (int axis = 0; axis < elements.rank(); ++axis) {
      elements[axis] = {0, scheme().along(axis).outputs};
    }
    elements.for_each_index([&](const Index& element) {
      Box pixel = call.box.with(geometry().channel_axis(), strip);
      for (int axis = 0; axis < elements.rank(); ++axis) {
        const int64_t position = tile.first[axis] + element[axis] * scheme().along(axis).spacing;
        pixel[axis] = pixel[axis].intersect({position, position + 1});
      }
      if (pixel.size() > 0) direct_->run(pixel, call.operands, call.rest);
    });
  }

  std::unique_ptr<ConvAlgorithm> direct_;
};

}  // namespace

std::unique_ptr<ConvAlgorithm> make_winograd(const Target& target, const Geometry& geometry,
                                             const WinogradFilters& filters, const Filters& plain) {
  return std::make_unique<FloatWinograd>(target, geometry, filters, plain);
}

}  // namespace swath::lower
