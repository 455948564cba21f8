// A stage that computes all of its output at once, from dense tensors, on the calling thread. It
// may therefore throw and allocate.
#pragma once

#include <vector>

#include "lower/target.h"

namespace swath::lower {

class WholeStage : public Stage {
 public:
  explicit WholeStage(std::vector<Shape> inputs) : inputs_(std::move(inputs)) {}

  bool accepts_input(int /*input*/, const Layout& layout) const override {
    return layout.is_dense();
  }
  bool accepts_output(const Layout& layout) const override { return layout.is_dense(); }
  int64_t grain(int /*axis*/) const override { return kWhole; }
  bool runs_alone() const override { return true; }
  Box footprint(int input, const Box& /*box*/) const override { return Box(inputs_[input]); }

 protected:
  const std::vector<Shape>& input_shapes() const { return inputs_; }

  static void* first_element(const View& view, DType dtype) {
    return static_cast<std::byte*>(view.data) +
           view.layout.offset * static_cast<int64_t>(size_of(dtype));
  }

  Tensor input_tensor(std::span<const View> inputs, std::size_t index, DType dtype) const {
    return Tensor::borrow(dtype, inputs_[index], first_element(inputs[index], dtype));
  }

 private:
  std::vector<Shape> inputs_;
};

}  // namespace swath::lower
