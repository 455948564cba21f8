#include "lower/fallback.h"

#include <cstring>

#include "base/errors.h"
#include "lower/whole_stage.h"
#include "reference/interpreter.h"

namespace swath::lower {
namespace {

class Fallback final : public WholeStage {
 public:
  Fallback(ir::Op op, std::vector<DType> input_types, std::vector<Shape> input_shapes,
           std::string origin)
      : WholeStage(std::move(input_shapes)),
        op_(std::move(op)),
        input_types_(std::move(input_types)),
        origin_(std::move(origin)) {}

  std::string algorithm() const override { return "reference"; }

  Work work(const Box& box) const override {
    constexpr double kMovesPerElement = 20;
    return {.moves = kMovesPerElement * static_cast<double>(box.size()), .calls = 10};
  }

  void run(const Box& /*box*/, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    std::vector<Tensor> tensors;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      tensors.push_back(input_tensor(inputs, i, input_types_[i]));
    }
    const Tensor result =
        with_context([&] { return origin_; }, [&] { return reference::evaluate(op_, tensors); });
    std::memcpy(first_element(output, result.dtype()), result.data(), result.size_in_bytes());
  }

 private:
  ir::Op op_;
  std::vector<DType> input_types_;
  std::string origin_;
};

}  // namespace

std::unique_ptr<Stage> make_fallback(ir::Op op, std::vector<DType> input_types,
                                     std::vector<Shape> input_shapes, std::string origin) {
  return std::make_unique<Fallback>(std::move(op), std::move(input_types), std::move(input_shapes),
                                    std::move(origin));
}

}  // namespace swath::lower
