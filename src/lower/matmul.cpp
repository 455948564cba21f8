#include "lower/matmul.h"

#include "lower/copy.h"

namespace swath::lower {
namespace {

class MatMulStage final : public Stage {
 public:
  MatMulStage(const Target& target, int64_t depth) : target_(target), depth_{0, depth} {}

  std::string algorithm() const override { return "matmul"; }
  bool accepts_input(int /*input*/, const Layout& /*layout*/) const override { return true; }

  Box footprint(int input, const Box& box) const override {
    return box.with(box.rank() - 1 - input, depth_);
  }

  Work work(const Box& box) const override {
    const auto depth = static_cast<double>(depth_.size());
    Work work = copy_work(target_, footprint(1, box));
    work += {.multiply_adds = target_.vectors_in(box) * depth,
             .moves = target_.vectors_in(box),
             .calls = 2 * static_cast<double>(box.pixels().pixels().size()),
             .flops = 2 * static_cast<double>(box.size()) * depth};
    return work;
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    const int row_axis = box.rank() - 2;
    const Layout& left = inputs[0].layout;
    for (int64_t row = box[row_axis].begin; int64_t& offset : memory.rows) {
      offset = row++ * left.strides[row_axis];
    }
    for (int64_t k = 0; int64_t& offset : memory.depth) offset = k++ * left.channel_stride();

    box.pixels().pixels().for_each_index([&](const Index& matrix) {
      Box part = box;
      for (int axis = 0; axis < row_axis; ++axis) part[axis] = {matrix[axis], matrix[axis] + 1};
      const kernels::DotInput input{inputs[0].at(matrix), memory.rows, memory.depth};
      for (int64_t first = box.channels().begin; first < box.channels().end;) {
        part[row_axis + 1] = box.channels().intersect({first, first + target_.panel_width()});
        multiply(part, input, inputs[1], output, memory.panel);
        first = part.channels().end;
      }
    });
  }

 private:
  struct Memory {
    std::span<int64_t> rows;
    std::span<int64_t> depth;
    std::span<float> panel;
  };

  Memory take(const Box& box, Scratch& scratch) const {
    return {scratch.take<int64_t>(box[box.rank() - 2].size()), scratch.take<int64_t>(depth_.size()),
            scratch.take<float>(depth_.size() * target_.panel_width())};
  }

  // `part` is up to a panel of one matrix's columns.
  void multiply(const Box& part, const kernels::DotInput& left, const View& right,
                const View& output, std::span<float> panel) const {
    const Range columns = part.channels();
    const int64_t pitch = round_up(columns.size(), target_.lanes());
    const Box present = footprint(1, part);
    const Box padded = present.with(part.rank() - 1, {columns.begin, columns.begin + pitch});
    copy_padded(target_, padded, present, right, {panel.data(), Layout::holding(padded)}, 0);
    target_.kernels.dot({.input = left,
                         .weights = panel.data(),
                         .weights_stride = pitch,
                         .columns = columns.size(),
                         .output = output.at(part.corner()),
                         .output_stride = output.layout.strides[part.rank() - 2]});
  }

  const Target& target_;
  Range depth_;
};

}  // namespace

std::unique_ptr<Stage> make_matmul(const Target& target, int64_t depth) {
  return std::make_unique<MatMulStage>(target, depth);
}

}  // namespace swath::lower
