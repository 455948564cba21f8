#include "lower/recurrent.h"

#include <numeric>
#include <utility>

namespace swath::lower {
namespace {

using enum Function;
using ir::Recur;

// A row for each sequence of the batch, in parts of the hidden size.
struct Rows {
  float* data = nullptr;
  int64_t stride = 0;
  int64_t part_size = 0;

  Rows operator[](int part) const { return {data + part * part_size, stride, part_size}; }
};

// One step for some of the batch.
struct Step {
  const Target& target;
  const Recur& op;
  const Filters& recurrence;
  std::span<int64_t> row_offsets;
  std::span<const int64_t> depth_offsets;
  Rows gates;  // Scratch, with one part to spare.
  Rows extra;
  Rows projections;
  Rows before;
  Rows after;

  void map(const ir::Pointwise& function, Rows x, Rows y, Rows output, int parts = 1) const {
    target.kernels.pointwise({.function = function.function,
                              .alpha = static_cast<float>(function.alpha),
                              .beta = static_cast<float>(function.beta),
                              .rows = std::ssize(row_offsets),
                              .columns = parts * gates.part_size,
                              .x = {x.data, x.stride},
                              .y = {y.data, y.stride},
                              .output = output.data,
                              .output_stride = output.stride});
  }

  void activate(int which, Rows x, Rows output, int parts = 1) const {
    for (const ir::Pointwise& function : op.activations[which]) {
      map(function, std::exchange(x, output), {}, output, parts);
    }
  }

  // gates = start + R hidden, for these gates.
  void multiply(Range which, Rows hidden, Rows start) const {
    for (int64_t row = 0; int64_t& offset : row_offsets) offset = row++ * hidden.stride;
    const int64_t first = which.begin * gates.part_size;
    recurrence.for_each_panel({first, which.end * gates.part_size}, [&](const auto& panel) {
      target.kernels.dot({.input = {hidden.data, row_offsets, depth_offsets},
                          .weights = panel.weights,
                          .weights_stride = panel.pitch,
                          .columns = panel.outputs.size(),
                          .start = start.data + (panel.outputs.begin - first),
                          .start_stride = start.stride,
                          .output = gates.data + panel.outputs.begin,
                          .output_stride = gates.stride});
    });
  }

  // output = (1 - share) * a + share * b. It overwrites `share`.
  void blend(Rows a, Rows b, Rows share, Rows output) const {
    map({kMultiply}, share, b, output);
    map({kAffine, -1, 1}, share, {}, share);
    map({kMultiply}, share, a, share);
    map({kAdd}, output, share, output);
  }

  void gru() const {
    const Rows reset = gates[1];
    const Rows candidate = gates[2];
    multiply({0, 2}, before, projections);
    activate(0, gates, gates, 2);
    if (op.cell == Recur::Cell::kGru) {
      map({kMultiply}, reset, before, reset);
      multiply({2, 3}, reset, projections[2]);
    } else {
      multiply({2, 3}, before, extra);
      map({kMultiply}, candidate, reset, candidate);
      map({kAdd}, candidate, projections[2], candidate);
    }
    activate(1, candidate, candidate);
    blend(candidate, before, gates[0], after);
  }

  void lstm() const {
    enum { kIn, kOut, kForget, kCandidate, kSpare };
    const auto peep = [&](int gate, Rows cell) {
      map({kMultiply}, cell, extra[gate], gates[kSpare]);
      map({kAdd}, gates[gate], gates[kSpare], gates[gate]);
      activate(0, gates[gate], gates[gate]);
    };
    multiply({0, 4}, before, projections);
    if (op.cell == Recur::Cell::kLstm) {
      activate(0, gates, gates, 3);
    } else {
      for (const int gate : {kIn, kForget}) peep(gate, before[1]);
    }
    if (op.couples_gates) map({kAffine, -1, 1}, gates[kIn], {}, gates[kForget]);
    activate(1, gates[kCandidate], gates[kCandidate]);
    map({kMultiply}, gates[kIn], gates[kCandidate], gates[kIn]);
    map({kMultiply}, gates[kForget], before[1], after[1]);
    map({kAdd}, after[1], gates[kIn], after[1]);
    if (op.cell_limit) map({kClamp, -*op.cell_limit, *op.cell_limit}, after[1], {}, after[1]);
    if (op.cell == Recur::Cell::kPeepholeLstm) peep(kOut, after[1]);
    activate(2, after[1], after);
    map({kMultiply}, after, gates[kOut], after);
  }

  void run() const {
    if (op.cell != Recur::Cell::kPlain) return op.is_lstm() ? lstm() : gru();
    multiply({0, 1}, before, projections);
    activate(0, gates, after);
  }
};

class RecurrentStage final : public Stage {
 public:
  RecurrentStage(const Target& target, Recur op, const Filters& recurrence)
      : target_(target), op_(std::move(op)), recurrence_(recurrence), size_(recurrence.depth()) {}

  std::string algorithm() const override { return "recurrent"; }
  int64_t grain(int axis) const override { return axis == 1 ? 1 : kWhole; }

  Box footprint(int input, const Box& box) const override {
    if (input == Recur::kProjections) return box.with(2, {0, op_.gates() * size_});
    if (input == Recur::kState) return box.with(0, {0, 1});
    return input == Recur::kExtra ? Box(std::array{op_.extra_parts() * size_})
                                  : Box(std::array<int64_t, 2>{});
  }

  Work work(const Box& box) const override {
    constexpr double kMovesPerGate = 12;
    const Box gates = footprint(Recur::kProjections, box);
    return {.multiply_adds = target_.vectors_in(gates) * static_cast<double>(size_),
            .moves = target_.vectors_in(gates) * kMovesPerGate,
            .calls = static_cast<double>(box[0].size() * op_.gates()),
            .flops = 2 * static_cast<double>(gates.size() * size_)};
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    std::ranges::iota(memory.depth, 0);
    const auto rows_of = [&](const View& view, int64_t step) {
      return Rows{view.at({step, box[1].begin}), view.layout.strides[1], size_};
    };
    Step step{target_, op_, recurrence_, memory.rows, memory.depth};
    step.gates = {memory.gates.data(), gates_width(), size_};
    if (op_.extra_parts() > 0) step.extra = {inputs[Recur::kExtra].at({}), 0, size_};
    step.after = rows_of(inputs[Recur::kState], 0);
    for (int64_t time = box[0].begin; time < box[0].end; ++time) {
      step.projections = rows_of(inputs[Recur::kProjections], time);
      step.before = std::exchange(step.after, rows_of(output, time));
      step.run();
    }
  }

 private:
  struct Memory {
    std::span<int64_t> rows;
    std::span<int64_t> depth;
    std::span<float> gates;
  };

  int64_t gates_width() const { return (op_.gates() + 1) * size_; }

  Memory take(const Box& box, Scratch& scratch) const {
    return {scratch.take<int64_t>(box[1].size()), scratch.take<int64_t>(size_),
            scratch.take<float>(box[1].size() * gates_width())};
  }

  const Target& target_;
  Recur op_;
  const Filters& recurrence_;
  int64_t size_;
};

}  // namespace

Filters pack_recurrence(const Target& target, PagePool& pool, const Recur& op,
                        const Tensor& recurrence) {
  const int64_t size = recurrence.shape()[1];
  Filters filters(target, {op.gates(), size, 1, size, target.panel_width()}, pool);
  filters.pack({const_cast<void*>(recurrence.data()), Layout::dense(recurrence.shape())});
  return filters;
}

std::unique_ptr<Stage> make_recurrent(const Target& target, const Recur& op,
                                      const Filters& recurrence) {
  return std::make_unique<RecurrentStage>(target, op, recurrence);
}

}  // namespace swath::lower
