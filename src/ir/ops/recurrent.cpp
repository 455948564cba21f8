// Type and text of Recur.
#include "base/errors.h"
#include "ir/ops/attributes.h"
#include "ir/ops/checks.h"
#include "ir/ops/rules.h"

namespace swath::ir {

Type result_type(const Recur& op, Types inputs) {
  expect_input_count(inputs, Recur::kExtra + (op.extra_parts() > 0 ? 1 : 0));
  const Type& projections = inputs[Recur::kProjections];
  expect_float(projections);
  expect_entry_count(3, projections);
  expect_entry_count(2, inputs[Recur::kRecurrence]);
  const Dim& steps = projections.shape[0];
  const Dim& batch = projections.shape[1];
  const Dim& size = inputs[Recur::kRecurrence].shape[1];
  const std::array<Dims, 4> expected{{{steps, batch, size * op.gates()},
                                      {size * op.gates(), size},
                                      {1, batch, size * op.state_parts()},
                                      {size * op.extra_parts()}}};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    expect_same_dtype(projections, inputs[i]);
    if (!std::ranges::equal(inputs[i].shape, expected[i], std::not_fn(differ))) {
      throw malformed("a hidden size of {} expects the shape {}, but got {}", size, expected[i],
                      inputs[i].shape);
    }
  }
  return {projections.dtype, {steps, batch, size * op.state_parts()}};
}

std::string text_of(const Recur& op) {
  return std::string(
      name_among(op.cell, {"rnn", "gru", "gru_reset_after", "lstm", "peephole_lstm"}));
}

}  // namespace swath::ir
