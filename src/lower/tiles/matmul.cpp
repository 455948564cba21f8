#include "lower/tiles/matmul.h"

#include "lower/cost_model.h"
#include "lower/tiles/conv.h"
#include "lower/tiles/split_product.h"

namespace swath::lower {
namespace {

using kernels::kBlockColumns;

// The columns that are split at a time. The rows are split again for each such strip.
constexpr int64_t kStripColumns = 8 * kBlockColumns;

// The last two axes of `view`, at the indices that `matrix` has for the others.
View matrix_of(const View& view, const Index& matrix) {
  const Layout& whole = view.layout;
  const int rows = whole.rank - 2;
  return {view.data,
          {.rank = 2,
           .sizes = {whole.sizes[rows], whole.sizes[rows + 1]},
           .strides = {whole.strides[rows], whole.strides[rows + 1]},
           .offset = whole.offset_of(matrix)}};
}

// Of gathering and splitting the second matrix.
double moves_to_split(const Target& target, int64_t depth, int64_t columns) {
  const auto chunks = static_cast<double>(ceil_div(depth, kernels::kChunkFloats) * columns);
  return chunks * (4 + CostModel::kMovesToSplitLine * pieces_for(target.precision));
}

class SplitMatMul final : public Stage {
 public:
  SplitMatMul(const Target& target, const Geometry& geometry, int rank,
              std::unique_ptr<Stage> plain)
      : target_(target),
        product_(target, geometry),
        row_axis_(rank - 2),
        plain_(std::move(plain)) {}

  std::string algorithm() const override { return "matmul, tiles"; }
  int64_t grain(int axis) const override { return axis > row_axis_ ? product_.grain(1) : 1; }
  Box footprint(int input, const Box& box) const override { return plain_->footprint(input, box); }
  bool accepts_input(int input, const Layout& layout) const override {
    return input == 1 || layout.has_adjacent_channels();
  }

  Work work(const Box& box) const override {
    Work work = product_.work(one_matrix(box, box.channels()));
    work.moves += moves_to_split(target_, depth(), box.channels().size());
    const auto matrices = static_cast<double>(box.pixels().pixels().size());
    return {.multiply_adds = matrices * work.multiply_adds,
            .moves = matrices * work.moves,
            .calls = matrices * work.calls,
            .flops = matrices * work.flops};
  }

  void reserve(const Box& box, Scratch& scratch) const override {
    take_weights(scratch);
    product_.take_memory(one_matrix(box, strip_from(box.channels().begin, box)), scratch);
    plain_->reserve(box, scratch);
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    kernels::Byte* const weights = take_weights(scratch);
    box.pixels().pixels().for_each_index([&](const Index& matrix) {
      const ConvOperands operands{.data = matrix_of(inputs[0], matrix),
                                  .output = matrix_of(output, matrix)};
      for (int64_t first = box.channels().begin; first < box.channels().end;
           first += kStripColumns) {
        const Box strip = one_matrix(box, strip_from(first, box));
        split_columns(matrix_of(inputs[1], matrix), strip.channels(), weights);
        Scratch rest = scratch;
        product_.run(
            strip, operands, product_.take_memory(strip, rest), [&](int64_t) { return weights; },
            [&](const Box& part) { plain_->run(within(box, matrix, part), inputs, output, rest); });
      }
    });
  }

 private:
  int64_t depth() const { return product_.geometry().channels(); }

  static Range strip_from(int64_t first, const Box& box) {
    return box.channels().intersect({first, first + kStripColumns});
  }

  Box one_matrix(const Box& box, Range columns) const {
    return Box(product_.geometry().output).with(0, box[row_axis_]).with(1, columns);
  }

  Box within(Box box, const Index& matrix, const Box& part) const {
    for (int axis = 0; axis < row_axis_; ++axis) box[axis] = {matrix[axis], matrix[axis] + 1};
    return box.with(row_axis_, part[0]).with(row_axis_ + 1, part[1]);
  }

  kernels::Byte* take_weights(Scratch& scratch) const {
    return scratch
        .take<kernels::Byte>(kStripColumns / kBlockColumns *
                             block_bytes(product_.chunks(), product_.pieces()))
        .data();
  }

  void split_columns(const View& matrix, Range columns, kernels::Byte* weights) const {
    for (int64_t first = columns.begin; first < columns.end; first += kBlockColumns) {
      weights = split_block(target_, matrix, {0, depth()},
                            columns.intersect({first, first + kBlockColumns}), product_.pieces(),
                            weights);
    }
  }

  const Target& target_;
  SplitProduct product_;
  int row_axis_;
  std::unique_ptr<Stage> plain_;
};

}  // namespace

std::unique_ptr<Stage> on_tiles_if_quicker(const Target& target, std::unique_ptr<Stage> plain,
                                           int64_t depth, const Shape& output) {
  const int rank = static_cast<int>(output.size());
  const int64_t rows = output[rank - 2];
  const Geometry geometry{{rows, depth}, {rows, output.back()}};
  const Box all(output);
  const double plain_cycles = CostModel(target.caches).cycles(plain->work(all)) /
                              static_cast<double>(all.pixels().pixels().size());
  const double splitting_cycles =
      CostModel(target.caches).cycles({.moves = moves_to_split(target, depth, output.back())});
  if (!are_tiles_quicker(target, geometry, TileRows::Elements::kFloats,
                         plain_cycles - splitting_cycles))
    return plain;
  return std::make_unique<SplitMatMul>(target, geometry, rank, std::move(plain));
}

}  // namespace swath::lower
