#include "lower/conv/changing_weights.h"

#include "lower/bytes/packed_conv.h"
#include "lower/conv/packed_conv.h"
#include "lower/conv/stage.h"
#include "lower/whole_stage.h"

namespace swath::lower {
namespace {

using ir::Conv;

void run_once(const Stage& stage, const Box& box, std::span<const View> inputs,
              const View& output) {
  Scratch sizing;
  stage.reserve(box, sizing);
  const auto memory = allocate(static_cast<std::size_t>(sizing.used()));
  runtime::Lookahead nothing;
  stage.run(box, inputs, output, Scratch(memory.get(), nothing));
}

class ChangingWeights final : public WholeStage {
 public:
  ChangingWeights(const Target& target, Conv op, std::vector<DType> dtypes,
                  std::span<const Shape> inputs, Shape output)
      : WholeStage({inputs.begin(), inputs.end()}),
        target_(target),
        op_(std::move(op)),
        dtypes_(std::move(dtypes)),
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
    const auto tensor = [&](int input) { return input_tensor(inputs, input, dtypes_[input]); };
    const Shape& data = input_shapes()[Conv::kData];
    std::vector<View> others(inputs.begin(), inputs.end());
    others.erase(others.begin() + Conv::kWeights, others.begin() + Conv::kGate);
    if (op_.is_integer) {
      PackedIntegerConv packed(target_, pool, op_, tensor(Conv::kWeights), tensor(Conv::kBias),
                               tensor(Conv::kWeightZeroPoints), 0);
      return run_once(*packed.stage_for(data, output_), box, others, output);
    }
    PackedConv packed(target_, pool, op_, tensor(Conv::kWeights), tensor(Conv::kBias));
    run_once(*make_conv(target_, op_, packed.algorithm_for(data, output_, false), packed.bias(),
                        input_shapes(), output_),
             box, others, output);
  }

 private:
  const Target& target_;
  Conv op_;
  std::vector<DType> dtypes_;
  Shape output_;
};

}  // namespace

std::unique_ptr<Stage> make_conv_with_changing_weights(const Target& target, const ir::Conv& op,
                                                       const std::vector<DType>& dtypes,
                                                       std::span<const Shape> inputs,
                                                       const Shape& output) {
  return std::make_unique<ChangingWeights>(target, op, dtypes, inputs, output);
}

}  // namespace swath::lower
