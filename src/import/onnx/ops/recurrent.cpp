// RNN, GRU and LSTM, unrolled over a sequence whose length the file fixes.
#include <array>
#include <limits>

#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;
using Names = std::vector<std::string>;

// Each step adds a few dozen operations to the graph.
constexpr int64_t kMaxSteps = 1024;

enum Input { kData, kWeights, kRecurrence, kBias, kLengths, kFirstState, kPeepholes = 7 };

// The hidden state, and for an LSTM the cell's. Each is [batch, hidden].
using State = std::vector<Operand>;

// The part of a parameter that belongs to one direction.
Operand directed(const Operand& x, int direction) {
  return x.slice(0, {direction, 1}).squeeze({0});
}

// Part `index` of the last axis, along which gates of `size` elements lie side by side.
Operand part(const Operand& x, int index, const ir::Dim& size) {
  return x.slice(x.rank() - 1, {size * index, size});
}

struct Gate {
  Operand input;       // x W + Wb for all steps, as [steps, batch, hidden].
  Operand recurrence;  // R, as [hidden, hidden].
  Operand bias;        // Rb.

  Operand from_input(int64_t step) const { return input.slice(0, {step, 1}).squeeze({0}); }
  Operand from_state(const Operand& hidden) const { return hidden.matmul(recurrence) + bias; }
  Operand sum(int64_t step, const Operand& hidden) const {
    return from_input(step) + from_state(hidden);
  }
};

// One direction of a node.
struct Layer {
  Node& node;
  int direction;
  Names activations;
  std::vector<Gate> gates;

  Operand activate(int index, const Operand& x) const {
    const std::string& name = activations[index];
    if (name == "Sigmoid") return x.apply(kSigmoid);
    if (name == "Tanh") return x.apply(kTanh);
    if (name == "Relu") return x.apply(kClamp, 0, std::numeric_limits<double>::infinity());
    throw unsupported("the activation \"{}\" is not supported", name);
  }

  Operand clip_and_activate(int index, const Operand& x) const {
    const auto limit = node.attribute<float>("clip");
    return activate(index, limit ? x.apply(kClamp, -*limit, *limit) : x);
  }
};

struct Cell {
  int gate_count;
  int state_count;
  Names default_activations;
  State (*advance)(const Layer& layer, int64_t step, const State& state);
};

State advance_rnn(const Layer& layer, int64_t step, const State& state) {
  return {layer.clip_and_activate(0, layer.gates[0].sum(step, state[0]))};
}

State advance_gru(const Layer& layer, int64_t step, const State& state) {
  const Operand& hidden = state[0];
  const Operand update = layer.clip_and_activate(0, layer.gates[0].sum(step, hidden));
  const Operand reset = layer.clip_and_activate(0, layer.gates[1].sum(step, hidden));
  const Gate& gate = layer.gates[2];
  const Operand memory = layer.node.flag("linear_before_reset") ? reset * gate.from_state(hidden)
                                                                : gate.from_state(reset * hidden);
  const Operand candidate = layer.clip_and_activate(1, gate.from_input(step) + memory);
  return {(update.scalar(1) - update) * candidate + update * hidden};
}

State advance_lstm(const Layer& layer, int64_t step, const State& state) {
  enum { kIn, kOut, kForget, kCandidate };
  const auto open = [&](int gate, const Operand& cell) {
    Operand sum = layer.gates[gate].sum(step, state[0]);
    if (layer.node.has_input(kPeepholes)) {
      const Operand peepholes =
          directed(layer.node.input_with_rank(kPeepholes, 2), layer.direction);
      sum = sum + part(peepholes, gate, cell.size(1)) * cell;
    }
    return layer.clip_and_activate(0, sum);
  };
  const Operand in = open(kIn, state[1]);
  const Operand forget =
      layer.node.flag("input_forget") ? in.scalar(1) - in : open(kForget, state[1]);
  const Operand candidate = layer.clip_and_activate(1, layer.gates[kCandidate].sum(step, state[0]));
  const Operand cell = forget * state[1] + in * candidate;
  return {open(kOut, cell) * layer.activate(2, cell), cell};
}

Operand input_of_rank_3(Node& node, int index) {
  expect_length(fmt::format("the shape of input {}", index), node.input(index).rank(), 3);
  return node.input(index);
}

// With layout=1 the batch comes first. This swaps a tensor of rank 3 to or from that order.
Operand in_layout(Node& node, const Operand& x) {
  return node.flag("layout") ? x.transpose({1, 0, 2}) : x;
}

std::vector<Gate> read_gates(Node& node, const Operand& x, int direction, int count) {
  const Operand weights = directed(input_of_rank_3(node, kWeights), direction).transpose({1, 0});
  const Operand recurrence =
      directed(input_of_rank_3(node, kRecurrence), direction).transpose({1, 0});
  const ir::Dim size = recurrence.size(0);
  const auto declared = node.attribute<int64_t>("hidden_size");
  if (recurrence.size(1) != size * count || (declared && size != *declared)) {
    throw malformed("R has the shape {}, which does not suit {} gates of hidden_size",
                    node.input(kRecurrence).shape(), count);
  }
  const auto bias = [&](int index) {
    if (!node.has_input(kBias)) return x.scalar(0);
    return part(directed(node.input_with_rank(kBias, 2), direction), index, size);
  };
  std::vector<Gate> gates;
  for (int gate = 0; gate < count; ++gate) {
    gates.push_back({x.matmul(part(weights, gate, size)) + bias(gate), part(recurrence, gate, size),
                     bias(count + gate)});
  }
  return gates;
}

Names read_activations(Node& node, const Names& defaults, int direction, int direction_count) {
  const auto names = node.attribute<Names>("activations");
  if (!names) return defaults;
  expect_length("activations", names->size(), defaults.size() * direction_count);
  const auto first = names->begin() + std::ssize(defaults) * direction;
  return {first, first + std::ssize(defaults)};
}

State first_state(const Layer& layer, int count) {
  const Operand& like = layer.gates.front().input;
  State state;
  for (int input = kFirstState; input < kFirstState + count; ++input) {
    const Operand start =
        layer.node.has_input(input)
            ? directed(in_layout(layer.node, input_of_rank_3(layer.node, input)), layer.direction)
            : like.scalar(0);
    state.push_back(start.broadcast(sizes_between(like.shape(), 1, 3)));
  }
  return state;
}

// The hidden state of every step, and then each part of the last state.
Outputs unroll(const Cell& cell, const Layer& layer, int64_t steps, bool runs_backward) {
  State state = first_state(layer, cell.state_count);
  std::vector<Operand> sequence(steps, state[0]);
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t step = runs_backward ? steps - 1 - i : i;
    State next = cell.advance(layer, step, state);
    sequence[step] = next[0];
    if (layer.node.has_input(kLengths)) {
      // Past its length, a sequence keeps its state and gives zeros.
      const Operand lengths = layer.node.input_with_rank(kLengths, 1).unsqueeze({1});
      const Operand is_live = lengths > static_cast<double>(step);
      sequence[step] = is_live.select(next[0], next[0].scalar(0));
      for (int k = 0; k < cell.state_count; ++k) next[k] = is_live.select(next[k], state[k]);
    }
    state = std::move(next);
  }
  state.insert(state.begin(), stack(sequence, 0));
  return state;
}

Outputs recur(Node& node, const Cell& cell) {
  const Operand x = in_layout(node, input_of_rank_3(node, kData));
  const ir::Dim steps = x.size(0);
  if (!steps.is_number()) throw Deferred{};
  if (steps == 0 || steps.number() > kMaxSteps) {
    throw unsupported("only a length of 1 to {} is supported, not {}", kMaxSteps, steps);
  }
  const auto runs_backward = node.choice<std::vector<bool>>(
      "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}});
  const auto direction_count = static_cast<int>(runs_backward.size());

  std::vector<Outputs> by_output(1 + cell.state_count);
  for (int direction = 0; direction < direction_count; ++direction) {
    const Layer layer{node, direction,
                      read_activations(node, cell.default_activations, direction, direction_count),
                      read_gates(node, x, direction, cell.gate_count)};
    const Outputs results = unroll(cell, layer, steps.number(), runs_backward[direction]);
    for (std::size_t i = 0; i < results.size(); ++i) by_output[i].push_back(results[i]);
  }
  const Operand sequence = stack(by_output[0], 1);
  Outputs outputs = {node.flag("layout") ? sequence.transpose({2, 0, 1, 3}) : sequence};
  for (const Outputs& states : std::span(by_output).subspan(1)) {
    outputs.push_back(in_layout(node, stack(states, 0)));
  }
  return outputs;
}

Outputs rnn(Node& node) { return recur(node, {1, 1, {"Tanh"}, advance_rnn}); }
Outputs gru(Node& node) { return recur(node, {3, 1, {"Sigmoid", "Tanh"}, advance_gru}); }
Outputs lstm(Node& node) { return recur(node, {4, 2, {"Sigmoid", "Tanh", "Tanh"}, advance_lstm}); }

constexpr auto kOperators = std::to_array<Operator>({
    {"GRU", 7, gru},
    {"LSTM", 7, lstm},
    {"RNN", 7, rnn},
});

}  // namespace

Family recurrent_operators() { return kOperators; }

}  // namespace swath::import::onnx
