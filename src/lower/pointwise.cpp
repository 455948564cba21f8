#include "lower/pointwise.h"

#include "lower/loops.h"

namespace swath::lower {
namespace {

// In moves for each vector.
double cost_of(Function function) {
  const bool transcendental = (function >= Function::kExp && function <= Function::kSoftplus) ||
                              function == Function::kElu || function == Function::kSilu ||
                              function == Function::kGelu;
  return transcendental ? 7 : 1 + operand_count(function);
}

void apply_kernel(const Target& target, const ir::Pointwise& op, const Box& box, const View& output,
                  const auto&... views) {
  constexpr std::size_t kCount = sizeof...(views);
  if (box.size() == 0) return;
  Loops<kCount + 1> loops(box, {&views.layout..., &output.layout});
  const auto columns = loops.take_vectors();
  const auto rows = loops.take_innermost();
  kernels::PointwiseArgs args{.function = op.function,
                              .alpha = static_cast<float>(op.alpha),
                              .beta = static_cast<float>(op.beta),
                              .rows = rows.size,
                              .columns = columns.size,
                              .output_stride = rows.strides.back()};
  const std::array operands{&args.x, &args.y, &args.z};
  const std::array data{views.floats()...};
  loops.for_each([&](const auto& offsets) {
    for (std::size_t i = 0; i < kCount; ++i)
      *operands[i] = {data[i] + offsets[i], rows.strides[i], columns.strides[i] == 0};
    args.output = output.floats() + offsets.back();
    target.kernels.pointwise(args);
  });
}

class PointwiseStage : public Stage {
 public:
  PointwiseStage(const Target& target, const ir::Pointwise& op) : target_(target), op_(op) {}

  std::string algorithm() const override { return std::string(name_of(op_.function)); }
  Box footprint(int /*input*/, const Box& box) const override { return box; }
  Work work(const Box& box) const override { return pointwise_work(target_, op_, box); }

  bool accepts_input(int /*input*/, const Layout& layout) const override {
    return layout.has_adjacent_channels() || layout.channel_stride() == 0;
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    if (inputs.size() == 3)
      return apply_kernel(target_, op_, box, output, inputs[0], inputs[1], inputs[2]);
    apply_pointwise(target_, op_, box, inputs.front(), inputs.back(), output);
  }

 protected:
  const kernels::Kernels& kernels() const { return target_.kernels; }
  Function function() const { return op_.function; }

 private:
  const Target& target_;
  ir::Pointwise op_;
};

class ChoiceStage final : public PointwiseStage {
 public:
  using PointwiseStage::PointwiseStage;

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    const bool selects = function() == Function::kSelect;
    const View& condition = inputs.front();  // Only a selection reads it.
    const View& x = inputs[inputs.size() - 2];
    const View& y = inputs.back();
    Loops<4> loops(box, {&condition.layout, &x.layout, &y.layout, &output.layout});
    const auto row = loops.take_vectors();
    loops.for_each([&](const auto& offsets) {
      (selects ? kernels().select : kernels().compare)(
          {.function = function(),
           .count = row.size,
           .condition = {condition.as<kernels::Byte>() + offsets[0], row.strides[0] == 0},
           .x = {x.floats() + offsets[1], row.strides[1] == 0},
           .y = {y.floats() + offsets[2], row.strides[2] == 0},
           .output = output.as<kernels::Byte>() + offsets[3] * (selects ? kFloatBytes : 1)});
    });
  }
};

}  // namespace

void apply_pointwise(const Target& target, const ir::Pointwise& op, const Box& box, const View& x,
                     const View& y, const View& output) {
  apply_kernel(target, op, box, output, x, y);
}

void apply_epilogue(const Target& target, std::span<const ir::Pointwise> steps, const Box& box,
                    std::span<const View> operands, const View& output) {
  for (std::size_t next = 0; const ir::Pointwise& step : steps) {
    const View& second = operand_count(step.function) == 2 ? operands[next++] : output;
    apply_pointwise(target, step, box, output, second, output);
  }
}

Work pointwise_work(const Target& target, const ir::Pointwise& op, const Box& box) {
  const auto elements = static_cast<double>(box.size());
  return {.moves = cost_of(op.function) * elements / static_cast<double>(target.lanes()),
          .calls = 1};
}

std::unique_ptr<Stage> make_pointwise(const Target& target, const ir::Pointwise& op) {
  return std::make_unique<PointwiseStage>(target, op);
}

std::unique_ptr<Stage> make_choice(const Target& target, const ir::Pointwise& op) {
  using enum Function;
  if (!std::ranges::contains(std::array{kEqual, kLess, kLessOrEqual, kSelect}, op.function))
    return nullptr;
  return std::make_unique<ChoiceStage>(target, op);
}

}  // namespace swath::lower
