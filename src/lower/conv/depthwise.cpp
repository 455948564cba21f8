#include "lower/conv/depthwise.h"

#include "lower/sliding.h"

namespace swath::lower {
namespace {

class DepthwiseConv final : public ConvAlgorithm {
 public:
  DepthwiseConv(const Target& target, const Geometry& geometry, const Filters& filters)
      : rows_(target, geometry), filters_(filters) {}

  std::string name() const override { return group_size() == 1 ? "depthwise" : "small groups"; }
  int64_t grain(int axis) const override { return rows_.grain(axis); }
  Box footprint(const Box& box) const override { return rows_.geometry().footprint(box); }

  Work work(const Box& box) const override {
    Work work = rows_.work(box);
    work.weight_bytes = static_cast<double>(box.channels().size() * filters_.depth() * kFloatBytes);
    return work;
  }

  void reserve(const Box& /*box*/, Scratch& scratch) const override { rows_.take(scratch); }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    const Layout& residual = operands.residual.layout;
    const int64_t residual_stride = residual.strides[rows_.geometry().column_axis()];
    rows_.run(box, operands.data, operands.output, rows_.take(scratch),
              [&](SlidingRows::Args& args, const Index& position) {
                const Filters::Panel panel = filters_.panel(position[box.rank() - 1]);
                args.group_size = group_size();
                args.weights = panel.weights;
                args.weights_stride = panel.pitch * filters_.depth();
                args.bias = operands.bias + panel.outputs.begin;
                args.finish = operands.finish(residual.offset_of(position), residual_stride);
              });
  }

 private:
  int64_t group_size() const { return filters_.sizes().channels; }

  SlidingRows rows_;
  const Filters& filters_;
};

}  // namespace

bool suits_depthwise(const Target& target, const ir::Conv& op, const Shape& weights) {
  const int64_t group_size = weights[1];
  return !op.window.empty() && op.groups > 1 && weights[0] == op.groups * group_size &&
         group_size < target.lanes() && target.lanes() % group_size == 0;
}

std::unique_ptr<ConvAlgorithm> make_depthwise(const Target& target, const Geometry& geometry,
                                              const Filters& filters) {
  return std::make_unique<DepthwiseConv>(target, geometry, filters);
}

}  // namespace swath::lower
