#include "lower/conv/changing_weights.h"

#include "lower/conv/packed_conv.h"
#include "lower/conv/stage.h"
#include "lower/whole_stage.h"

namespace swath::lower {
namespace {

using ir::Conv;

class ChangingWeights final : public WholeStage {
 public:
  ChangingWeights(const Target& target, Conv op, std::span<const Shape> inputs, Shape output)
      : WholeStage({inputs.begin(), inputs.end()}),
        target_(target),
        op_(std::move(op)),
        output_(std::move(output)) {}

  std::string algorithm() const override { return "convolution, packing its weights"; }

  Work work(const Box& box) const override {
    const auto weights = static_cast<double>(checked_product(input_shapes()[Conv::kWeights]));
    const double depth = weights / static_cast<double>(output_.back());
    return {.multiply_adds = target_.vectors_in(box) * depth,
            .moves = weights,
            .flops = 2 * static_cast<double>(box.size()) * depth};
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    PagePool pool;
    PackedConv packed(target_, pool, op_, input_tensor(inputs, Conv::kWeights, DType::kFloat32),
                      input_tensor(inputs, Conv::kBias, DType::kFloat32));
    auto algorithm = packed.algorithm_for(input_shapes()[Conv::kData], output_, false);
    const auto stage =
        make_conv(target_, op_, std::move(algorithm), packed.bias(), input_shapes(), output_);

    Scratch sizing;
    stage->reserve(box, sizing);
    const auto memory = allocate(static_cast<std::size_t>(sizing.used()));
    std::vector<View> others(inputs.begin(), inputs.end());
    others.erase(others.begin() + Conv::kWeights, others.begin() + Conv::kGate);
    runtime::Lookahead nothing;
    stage->run(box, others, output, Scratch(memory.get(), nothing));
  }

 private:
  const Target& target_;
  Conv op_;
  Shape output_;
};

}  // namespace

std::unique_ptr<Stage> make_conv_with_changing_weights(const Target& target, const ir::Conv& op,
                                                       std::span<const Shape> inputs,
                                                       const Shape& output) {
  return std::make_unique<ChangingWeights>(target, op, inputs, output);
}

}  // namespace swath::lower
