#include "lower/conv/stage.h"

#include <algorithm>
#include <vector>

#include "lower/copy.h"
#include "lower/pointwise.h"

namespace swath::lower {
namespace {

constexpr int kData = 0;
constexpr int kGate = 1;
constexpr ir::Pointwise kGating{Function::kMultiply};

class ConvStage final : public Stage {
 public:
  ConvStage(const Target& target, const ir::Conv& op, std::unique_ptr<ConvAlgorithm> algorithm,
            const float* bias, std::span<const Shape> inputs, const Shape& output)
      : target_(target),
        algorithm_(std::move(algorithm)),
        bias_(bias),
        gated_(op.gated),
        picks_(op.picks) {
    std::span<const ir::Pointwise> steps = op.epilogue;
    const auto starts_with = [&](Function function) {
      return !steps.empty() && steps.front().function == function;
    };
    if (starts_with(Function::kAdd) && inputs[op.first_operand()].back() == output.back()) {
      has_residual_ = true;
      steps = steps.subspan(1);
    }
    if (starts_with(Function::kClamp)) {
      clamp_.low = static_cast<float>(steps.front().alpha);
      clamp_.high = static_cast<float>(steps.front().beta);
      steps = steps.subspan(1);
    }
    later_steps_.assign(steps.begin(), steps.end());
  }

  std::string algorithm() const override { return algorithm_->name(); }
  int64_t grain(int axis) const override { return algorithm_->grain(axis); }

  bool accepts_input(int input, const Layout& layout) const override {
    if (input == kData && !stages_data()) return algorithm_->accepts_data(layout);
    return layout.has_adjacent_channels();
  }

  int pieces_read(int input) const override {
    return input == kData && !stages_data() ? algorithm_->pieces_read() : 0;
  }
  bool can_write_pieces() const override {
    return later_steps_.empty() && algorithm_->can_write_pieces();
  }

  Box footprint(int input, const Box& box) const override {
    if (input >= first_operand()) return box;
    Box read = algorithm_->footprint(box);
    if (!picks_.empty())
      read[read.rank() - 1] = std::ranges::fold_left(picks_, Range{}, &Range::hull);
    return read;
  }

  Work work(const Box& box) const override {
    Work work = algorithm_->work(box);
    if (gated_) work += pointwise_work(target_, kGating, footprint(kData, box));
    if (!picks_.empty()) work += copy_work(target_, algorithm_->footprint(box));
    if (has_residual_) work.moves += target_.vectors_in(box);
    for (const ir::Pointwise& step : later_steps_) work += pointwise_work(target_, step, box);
    return work;
  }

  void reserve(const Box& box, Scratch& scratch) const override {
    if (stages_data()) scratch.take<float>(algorithm_->footprint(box).size());
    algorithm_->reserve(box, scratch);
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    ConvOperands operands{.data = inputs[kData], .output = output, .bias = bias_, .clamp = clamp_};
    if (stages_data()) {
      const Box read = algorithm_->footprint(box);
      operands.data = {scratch.take<float>(read.size()).data(), Layout::holding(read)};
      if (gated_)
        apply_pointwise(target_, kGating, read, inputs[kData], inputs[kGate], operands.data);
      pick(read, inputs[kData], operands.data);
    }
    int next_operand = first_operand();
    if (has_residual_) operands.residual = inputs[next_operand++];
    algorithm_->run(box, operands, scratch);
    apply_epilogue(target_, later_steps_, box, inputs.subspan(next_operand), output);
  }

 private:
  int first_operand() const { return gated_ ? kGate + 1 : kGate; }
  bool stages_data() const { return gated_ || !picks_.empty(); }

  void pick(const Box& box, const View& data, const View& picked) const {
    Range place;
    for (const Range run : picks_) {
      place = {place.end, place.end + run.size()};
      View shifted = data;
      shifted.layout.offset += run.begin - place.begin;
      copy_box(target_, box.with(box.rank() - 1, place.intersect(box.channels())), shifted, picked);
    }
  }

  const Target& target_;
  std::unique_ptr<ConvAlgorithm> algorithm_;
  const float* bias_;
  bool gated_;
  std::vector<Range> picks_;
  bool has_residual_ = false;
  kernels::Finish clamp_;
  std::vector<ir::Pointwise> later_steps_;
};

}  // namespace

std::unique_ptr<Stage> make_conv(const Target& target, const ir::Conv& op,
                                 std::unique_ptr<ConvAlgorithm> algorithm, const float* bias,
                                 std::span<const Shape> inputs, const Shape& output) {
  return std::make_unique<ConvStage>(target, op, std::move(algorithm), bias, inputs, output);
}

}  // namespace swath::lower
