// Recur, one sequence at a time.
#include <numeric>

#include "reference/families.h"
#include "reference/indexing.h"
#include "reference/scalar.h"

namespace swath::reference {
namespace {

using ir::Recur;
using Numbers = std::vector<double>;

struct Step {
  const Recur& op;
  int64_t size;
  const Numbers& recurrence;
  const Numbers& extra;
  const double* projections;
  const Numbers& state;

  double activate(int which, double x) const {
    for (const ir::Pointwise& function : op.activations[which]) x = apply(function, x, 0.0);
    return x;
  }
  double recur(int gate, int64_t i, const Numbers& hidden) const {
    const auto row = recurrence.begin() + (gate * size + i) * size;
    return std::inner_product(row, row + size, hidden.begin(), 0.0);
  }
  double sum(int gate, int64_t i) const {
    return projections[gate * size + i] + recur(gate, i, state);
  }

  Numbers gru() const {
    Numbers reset(size);
    Numbers kept(size);
    for (int64_t i = 0; i < size; ++i) {
      reset[i] = activate(0, sum(1, i));
      kept[i] = reset[i] * state[i];
    }
    Numbers next(size);
    for (int64_t i = 0; i < size; ++i) {
      const double memory = op.cell == Recur::Cell::kGru
                                ? recur(2, i, kept)
                                : reset[i] * (recur(2, i, state) + extra[i]);
      const double update = activate(0, sum(0, i));
      next[i] = (1 - update) * activate(1, projections[2 * size + i] + memory) + update * state[i];
    }
    return next;
  }

  Numbers lstm() const {
    Numbers next(2 * size);
    for (int64_t i = 0; i < size; ++i) {
      double cell = state[size + i];
      const auto open = [&](int gate) {
        return activate(0, sum(gate, i) + (extra.empty() ? 0 : extra[gate * size + i] * cell));
      };
      cell = (op.couples_gates ? 1 - open(0) : open(2)) * cell + open(0) * activate(1, sum(3, i));
      if (op.cell_limit) cell = std::clamp<double>(cell, -*op.cell_limit, *op.cell_limit);
      next[i] = open(1) * activate(2, cell);
      next[size + i] = cell;
    }
    return next;
  }

  Numbers next_state() const {
    if (op.cell != Recur::Cell::kPlain) return op.is_lstm() ? lstm() : gru();
    Numbers next(size);
    for (int64_t i = 0; i < size; ++i) next[i] = activate(0, sum(0, i));
    return next;
  }
};

}  // namespace

Tensor compute(const Recur& op, Tensors inputs, const Shape& shape) {
  const Numbers projections = ir::widen<double>(inputs[Recur::kProjections]);
  const Numbers recurrence = ir::widen<double>(inputs[Recur::kRecurrence]);
  const Numbers first = ir::widen<double>(inputs[Recur::kState]);
  const Numbers extra = op.extra_parts() > 0 ? ir::widen<double>(inputs[Recur::kExtra]) : Numbers();
  const auto [steps, batch, width] = AroundAxis(shape, 1);
  const int64_t size = width / op.state_parts();
  Numbers states(checked_product(shape));
  for (int64_t item = 0; item < batch; ++item) {
    Numbers state(first.begin() + item * width, first.begin() + (item + 1) * width);
    for (int64_t row = item; row < steps * batch; row += batch) {
      const double* const gates = &projections[row * op.gates() * size];
      state = Step{op, size, recurrence, extra, gates, state}.next_state();
      std::ranges::copy(state, states.begin() + row * width);
    }
  }
  return ir::narrow(states, inputs[0].dtype(), shape);
}

}  // namespace swath::reference
