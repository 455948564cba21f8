// The part of a recurrent layer that must go step by step.

#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ir/ops/pointwise.h"

namespace swath::ir {

// Gives the state after each step, as [steps, batch, state]. The state is the hidden one, h, with
// an LSTM's cell c after it. The inputs, in order:
//   projections  [steps, batch, gates * H]: each gate's share of the input, x, with its bias
//   recurrence   [gates * H, H]: R
//   state        [1, batch, state], before the first step
//   extra        [H] or [3 * H], only for the cells that name b or p
struct Recur {
  static constexpr int kProjections = 0;
  static constexpr int kRecurrence = 1;
  static constexpr int kState = 2;
  static constexpr int kExtra = 3;

  // With the activations f, g and k. A gate is f(x + R h), and the candidate n is g(x + R h).
  enum class Cell : std::uint8_t {
    kPlain,          // h = f(x + R h)
    kGru,            // Gates z, r and n = g(x + R (r * h)). h = (1 - z) * n + z * h
    kGruResetAfter,  // The same, but n = g(x + r * (R h + b))
    kLstm,           // Gates i, o, f and n. c = f * c + i * n, and h = o * k(c)
    kPeepholeLstm,   // The same, but i, o and f add p * c, with the new c for o
  };

  Cell cell = Cell::kPlain;
  bool couples_gates = false;       // Whether an LSTM's f is 1 - i.
  std::optional<float> cell_limit;  // Clamps an LSTM's c on both sides.

  // Each is a chain of functions of one operand.
  std::array<std::vector<Pointwise>, 3> activations;

  bool is_lstm() const { return cell >= Cell::kLstm; }
  int gates() const { return cell == Cell::kPlain ? 1 : is_lstm() ? 4 : 3; }
  int state_parts() const { return is_lstm() ? 2 : 1; }
  int extra_parts() const {
    return cell == Cell::kGruResetAfter ? 1 : cell == Cell::kPeepholeLstm ? 3 : 0;
  }

  bool operator==(const Recur&) const = default;
};

}  // namespace swath::ir
