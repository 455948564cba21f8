// RNN, GRU and LSTM: one product for the inputs of all steps, and then a Recur for each direction.
#include <array>
#include <limits>

#include "base/errors.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;
using ir::Recur;
using Names = std::vector<std::string>;
using Chain = std::vector<ir::Pointwise>;

enum Input { kData, kWeights, kRecurrence, kBias, kLengths, kFirstState, kPeepholes = 7 };

// Deals out a list of parameters to the activations that take one.
class Parameters {
 public:
  Parameters(Node& node, std::string_view name)
      : values_(node.attribute<std::vector<float>>(name).value_or(std::vector<float>())) {}
  double next(float fallback) { return used_ < values_.size() ? values_[used_++] : fallback; }

 private:
  std::vector<float> values_;
  std::size_t used_ = 0;
};

Chain activation(const std::string& name, Parameters& alpha, Parameters& beta) {
  if (name == "Sigmoid") return {{kSigmoid}};
  if (name == "Tanh") return {{kTanh}};
  if (name == "Relu") return {{kClamp, 0, std::numeric_limits<double>::infinity()}};
  if (name == "Softsign") return {{kSoftsign}};
  if (name == "Softplus") return {{kSoftplus}};
  if (name == "Elu") return {{kElu, alpha.next(1)}};
  if (name == "LeakyRelu") return {{kLeakyRelu, alpha.next(0.01F)}};
  if (name == "ThresholdedRelu") return {{kThreshold, alpha.next(1)}};
  if (name == "Affine") return {{kAffine, alpha.next(1), beta.next(0)}};
  if (name == "HardSigmoid") return {{kHardSigmoid, alpha.next(0.2F), beta.next(0.5F)}};
  if (name == "ScaledTanh") return {{kAffine, beta.next(1)}, {kTanh}, {kAffine, alpha.next(1)}};
  throw unsupported("the activation \"{}\" is not supported", name);
}

// `op` with the activations of each direction.
std::vector<Recur> with_activations(Node& node, const Recur& op, const Names& defaults,
                                    std::size_t directions) {
  const auto names = node.attribute<Names>("activations");
  if (names) expect_length("activations", names->size(), defaults.size() * directions);
  Parameters alpha(node, "activation_alpha");
  Parameters beta(node, "activation_beta");
  const auto limit = node.attribute<float>("clip");
  std::vector<Recur> ops(directions, op);
  for (std::size_t i = 0; i < defaults.size() * directions; ++i) {
    const std::size_t which = i % defaults.size();
    Chain& chain = ops[i / defaults.size()].activations[which];
    chain = activation(names ? (*names)[i] : defaults[which], alpha, beta);
    if (limit && which < 2) chain.insert(chain.begin(), {kClamp, -*limit, *limit});
  }
  return ops;
}

// With layout=1 the batch comes first. This swaps a tensor of rank 3 to or from that order.
Operand in_layout(Node& node, const Operand& x) {
  expect_length(formatted("the shape {}", x.shape()), x.rank(), 3);
  return node.flag("layout") ? x.transpose({1, 0, 2}) : x;
}

// Step `steps[i][item]` of each item of `x`, which is [steps, batch, size].
Operand at_steps(const Operand& x, const Operand& steps) {
  const Operand rows = x.reshape({x.size(0) * x.size(1), x.size(2)});
  return rows.gather(0, steps * steps.integer(x.size(1)) + positions_along(x, 1).squeeze({1}));
}

// One direction of a node.
class Layer {
 public:
  Layer(Node& node, Recur op, int direction, bool runs_backward)
      : node_(node),
        op_(std::move(op)),
        direction_(direction),
        runs_backward_(runs_backward),
        x_(in_layout(node, node.input(kData))),
        size_(parameter(kRecurrence, 3).size(1)) {
    const auto declared = node.attribute<int64_t>("hidden_size");
    if (declared && size_.is_number() && size_ != *declared) {
      throw malformed("hidden_size is {}, but R is {}", *declared, node.input(kRecurrence).shape());
    }
  }

  // The hidden state of every step, and then each part of the last state.
  Outputs run() const {
    const Operand first = first_state();
    std::vector<Operand> inputs{parameter(kRecurrence, 3), first};
    if (op_.cell == Recur::Cell::kGruResetAfter) inputs.push_back(bias(5, 1));
    if (op_.cell == Recur::Cell::kPeepholeLstm) inputs.push_back(parameter(kPeepholes, 2));
    const Operand states = in_order(projections()).then(op_, inputs);

    Operand hidden = in_order(states.slice(2, {0, size_}));
    Operand last = states.slice(0, {x_.size(0) - 1, 1});
    if (node_.has_input(kLengths)) {
      hidden = (steps() < lengths()).unsqueeze({2}).select(hidden, hidden.scalar(0));
      last = at_steps(first.then(ir::Concat{0}, {states}), lengths());
    }
    Outputs outputs{hidden};
    for (int part = 0; part < op_.state_parts(); ++part) {
      outputs.push_back(last.slice(2, {size_ * part, size_}).squeeze({0}));
    }
    return outputs;
  }

 private:
  Operand parameter(int input, int rank) const {
    const Operand all = node_.input(input);
    expect_length(formatted("the shape of input {}", input), all.rank(), rank);
    return all.slice(0, {direction_, 1}).squeeze({0});
  }

  // The input's biases come first, and then the recurrence's.
  Operand bias(int first_gate, int gates) const {
    if (!node_.has_input(kBias)) return x_.scalar(0).broadcast({size_ * gates});
    return parameter(kBias, 2).slice(0, {size_ * first_gate, size_ * gates});
  }

  Operand projections() const {
    Operand recurrent_bias = bias(op_.gates(), op_.gates());
    if (op_.cell == Recur::Cell::kGruResetAfter) {
      recurrent_bias = bias(op_.gates(), 2).then(ir::Pad{{{0, size_}}});
    }
    return x_.matmul(parameter(kWeights, 3).transpose({1, 0})) +
           (bias(0, op_.gates()) + recurrent_bias);
  }

  Operand first_state() const {
    std::vector<Operand> parts;
    for (int input = kFirstState; input < kFirstState + op_.state_parts(); ++input) {
      const Operand given = node_.has_input(input)
                                ? in_layout(node_, node_.input(input)).slice(0, {direction_, 1})
                                : x_.scalar(0);
      parts.push_back(given.broadcast({1, x_.size(1), size_}));
    }
    return parts.front().then(ir::Concat{2}, {parts.begin() + 1, parts.end()});
  }

  // These broadcast to [steps, batch].
  Operand steps() const { return positions_along(x_, 0).squeeze({2}); }
  Operand lengths() const {
    return node_.input(kLengths).cast(DType::kInt64).reshape({1, x_.size(1)});
  }

  // Between the order of time and that of the steps. Each sequence turns round within its length.
  Operand in_order(const Operand& sequence) const {
    if (!runs_backward_) return sequence;
    if (!node_.has_input(kLengths)) return sequence.slice(0, {x_.size(0) - 1, x_.size(0), -1});
    return at_steps(sequence, (steps() < lengths()).select(lengths() - steps() - 1, steps()));
  }

  Node& node_;
  Recur op_;
  int direction_;
  bool runs_backward_;
  Operand x_;
  ir::Dim size_;
};

Outputs recur(Node& node, const Recur& op, const Names& default_activations) {
  const auto runs_backward = node.choice<std::vector<bool>>(
      "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}});
  std::vector<Outputs> by_output(1 + op.state_parts());
  int direction = 0;
  for (const Recur& directed :
       with_activations(node, op, default_activations, runs_backward.size())) {
    const Outputs results = Layer(node, directed, direction, runs_backward[direction]).run();
    for (std::size_t i = 0; i < results.size(); ++i) by_output[i].push_back(results[i]);
    ++direction;
  }
  const Operand sequence = stack(by_output[0], 1);
  Outputs outputs = {node.flag("layout") ? sequence.transpose({2, 0, 1, 3}) : sequence};
  for (const Outputs& states : std::span(by_output).subspan(1)) {
    outputs.push_back(in_layout(node, stack(states, 0)));
  }
  return outputs;
}

Outputs rnn(Node& node) { return recur(node, {Recur::Cell::kPlain}, {"Tanh"}); }

Outputs gru(Node& node) {
  const bool resets_after = node.flag("linear_before_reset");
  return recur(node, {resets_after ? Recur::Cell::kGruResetAfter : Recur::Cell::kGru},
               {"Sigmoid", "Tanh"});
}

Outputs lstm(Node& node) {
  const auto cell = node.has_input(kPeepholes) ? Recur::Cell::kPeepholeLstm : Recur::Cell::kLstm;
  return recur(node, {cell, node.flag("input_forget")}, {"Sigmoid", "Tanh", "Tanh"});
}

constexpr auto kRecurrentOperators = std::to_array<Operator>({
    {"GRU", 7, gru},
    {"LSTM", 7, lstm},
    {"RNN", 7, rnn},
});

}  // namespace

Family recurrent_operators() { return kRecurrentOperators; }

}  // namespace swath::import::onnx
