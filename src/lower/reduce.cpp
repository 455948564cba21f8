#include "lower/reduce.h"

#include <algorithm>
#include <utility>

#include "lower/loops.h"

namespace swath::lower {
namespace {

using Kind = kernels::ReduceArgs::Kind;

class ReduceStage final : public Stage {
 public:
  ReduceStage(const Target& target, Kind kind, std::vector<int> axes, const Shape& input,
              double epsilon)
      : target_(target), kind_(kind), axes_(std::move(axes)), line_(input), epsilon_(epsilon) {
    for (int axis = 0; axis < line_.rank(); ++axis) {
      if (!is_reduced(axis)) line_[axis] = {0, 1};
    }
  }

  std::string algorithm() const override {
    if (!keeps_shape()) return "reduce";
    return kind_ == Kind::kNormalize ? "normalize" : "softmax";
  }

  bool accepts_input(int /*input*/, const Layout& layout) const override {
    const Loops<1> line(line_, {&layout});
    const bool ends_adjacent = line.innermost().strides[0] == 1;
    return layout.has_adjacent_channels() && line.count() <= (ends_adjacent ? 2 : 1);
  }

  bool accepts_output(const Layout& layout) const override {
    return keeps_shape() ? layout.is_dense() : layout.has_adjacent_channels();
  }

  int64_t grain(int axis) const override {
    if (is_reduced(axis)) return kWhole;
    return axis == line_.rank() - 1 ? target_.lanes() : 1;
  }

  Box footprint(int /*input*/, const Box& box) const override {
    Box result = box;
    for (const int axis : axes_) result[axis] = line_[axis];
    return result;
  }

  Work work(const Box& box) const override {
    const double moves_per_vector = !keeps_shape() ? 1 : kind_ == Kind::kNormalize ? 8 : 18;
    return {.moves = moves_per_vector * target_.vectors_in(footprint(0, box)), .calls = 1};
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    const View& input = inputs[0];
    Loops<2> line(line_, {&input.layout, keeps_shape() ? &output.layout : &input.layout});
    const bool along = line.innermost().strides == Loops<2>::Offsets{1, 1};
    const int64_t length = along ? line.take_innermost().size : 1;
    const auto runs = line.take_innermost();

    Box starts = box;
    for (const int axis : axes_) starts[axis] = {0, 1};
    Loops<2> loops(starts, {&input.layout, &output.layout});
    const bool adjacent = loops.innermost().strides == Loops<2>::Offsets{1, 1};
    Loops<2>::Loop lines;
    if (along) {
      lines = loops.take_least([](const Loops<2>::Loop& loop) { return -loop.size; });
    } else if (adjacent) {
      lines = loops.take_innermost();
    }
    loops.for_each([&](const auto& offsets) {
      target_.kernels.reduce({.kind = kind_,
                              .epsilon = static_cast<float>(epsilon_),
                              .lines = lines.size,
                              .runs = runs.size,
                              .length = length,
                              .input = input.floats() + offsets[0],
                              .input_strides = {lines.strides[0], runs.strides[0]},
                              .output = output.floats() + offsets[1],
                              .output_strides = {lines.strides[1], runs.strides[1]}});
    });
  }

 private:
  bool is_reduced(int axis) const { return std::ranges::binary_search(axes_, axis); }
  bool keeps_shape() const { return kind_ >= Kind::kSoftmax; }

  const Target& target_;
  Kind kind_;
  std::vector<int> axes_;
  Box line_;  // The first line.
  double epsilon_;
};

std::unique_ptr<Stage> make_stage(const Target& target, Kind kind, const std::vector<int>& axes,
                                  const Shape& input, double epsilon = 0) {
  auto stage = std::make_unique<ReduceStage>(target, kind, axes, input, epsilon);
  if (!stage->accepts_input(0, Layout::dense(input))) return nullptr;
  return stage;
}

Kind kind_of(ir::Reduce::Kind kind) {
  // clang-format off
  switch (kind) {
    case ir::Reduce::Kind::kSum:     return Kind::kSum;
    case ir::Reduce::Kind::kMean:    return Kind::kMean;
    case ir::Reduce::Kind::kProduct: return Kind::kProduct;
    case ir::Reduce::Kind::kMin:     return Kind::kMin;
    case ir::Reduce::Kind::kMax:     return Kind::kMax;
  }
  // clang-format on
  std::unreachable();
}

}  // namespace

std::unique_ptr<Stage> make_reduce(const Target& target, const ir::Reduce& op, const Shape& input) {
  return make_stage(target, kind_of(op.kind), op.axes, input);
}

std::unique_ptr<Stage> make_reduce(const Target& target, const ir::Softmax& op,
                                   const Shape& input) {
  return make_stage(target, op.logarithm ? Kind::kLogSoftmax : Kind::kSoftmax, {op.axis}, input);
}

std::unique_ptr<Stage> make_reduce(const Target& target, const ir::Normalize& op,
                                   const Shape& input) {
  return make_stage(target, Kind::kNormalize, op.axes, input, op.epsilon);
}

}  // namespace swath::lower
