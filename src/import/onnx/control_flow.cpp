#include "import/onnx/control_flow.h"

#include <limits>
#include <numeric>
#include <span>

#include "base/limits.h"
#include "import/deferred.h"
#include "import/onnx/operators.h"
#include "ir/elements.h"
#include "reference/interpreter.h"

namespace swath::import::onnx {
namespace {

using Tensors = std::vector<Tensor>;
using Inputs = std::span<const std::optional<Tensor>>;

const GraphProto& graph_of(const NodeProto& node, std::string_view name) {
  const auto* const graph = node.find<std::shared_ptr<GraphProto>>(name);
  if (graph == nullptr) throw malformed("the attribute {} is missing", name);
  return **graph;
}

int64_t sole_integer(const Tensor& tensor, std::string_view what) {
  if (tensor.size() != 1) throw malformed("{} must be one element, not {}", what, tensor.shape());
  return ir::widen<int64_t>(tensor).front();
}

Tensors all_present(Inputs inputs) {
  Tensors tensors;
  for (const std::optional<Tensor>& input : inputs) {
    if (!input) throw malformed("a state or a sequence is missing");
    tensors.push_back(*input);
  }
  return tensors;
}

// Entry `index` of a list attribute, which is zero by default.
int64_t entry(const NodeProto& node, std::string_view name, std::size_t index) {
  const auto* const list = node.find<Shape>(name);
  if (list == nullptr) return 0;
  if (index >= list->size()) throw malformed("{} has too few entries", name);
  return (*list)[index];
}

Tensor take_step(const Tensor& sequence, int axis, int64_t step) {
  return reference::evaluate(ir::Gather{axis},
                             std::array{sequence, Tensor::from<int64_t>({}, {step})});
}

// With no steps, only the file can tell the type of one.
Tensor stack(Tensors steps, int64_t axis, const ValueInfoProto& declared) {
  Shape shape;
  if (!steps.empty()) {
    shape = steps.front().shape();
  } else if (declared.shape) {
    for (const auto& dimension : *declared.shape)
      shape.push_back(std::max<int64_t>(dimension.size, 0));
  }
  const int position = resolve_axis(axis, static_cast<int>(shape.size()) + 1);
  for (const Tensor& step : steps) {
    if (step.shape() == shape) continue;
    throw bad_argument("\"{}\" changes its shape from {} to {}", declared.name, shape,
                       step.shape());
  }
  shape.insert(shape.begin() + position, steps.empty() ? 0 : 1);
  if (steps.empty()) return {element_type(declared.data_type.value_or(1)), shape};
  for (Tensor& step : steps) step = step.reshaped(shape);
  return reference::evaluate(ir::Concat{position}, steps);
}

// The states that a body hands from one round to the next, and what else each round gave.
class Rounds {
 public:
  // The body's first `skipped` outputs are the caller's business.
  Rounds(const GraphProto& body, Tensors states, std::size_t skipped)
      : body_(body), states_(std::move(states)), first_scanned_(skipped + states_.size()) {
    if (body.outputs.size() < first_scanned_) throw malformed("the body has too few outputs");
    scanned_.resize(body.outputs.size() - first_scanned_);
  }

  const Tensors& states() const { return states_; }

  void add(const Tensors& outputs) {
    const auto first_scanned = outputs.begin() + static_cast<std::ptrdiff_t>(first_scanned_);
    std::copy(first_scanned - std::ssize(states_), first_scanned, states_.begin());
    for (std::size_t i = 0; i < scanned_.size(); ++i) {
      scanned_[i].push_back(outputs[first_scanned_ + i]);
    }
  }

  Tensors finish(const NodeProto& node) && {
    for (std::size_t i = 0; i < scanned_.size(); ++i) {
      if (entry(node, "scan_output_directions", i) != 0) std::ranges::reverse(scanned_[i]);
      states_.push_back(stack(std::move(scanned_[i]), entry(node, "scan_output_axes", i),
                              body_.outputs[first_scanned_ + i]));
    }
    return std::move(states_);
  }

 private:
  const GraphProto& body_;
  Tensors states_;
  std::size_t first_scanned_;
  std::vector<Tensors> scanned_;
};

Tensors loop(const NodeProto& node, Inputs inputs, const RunGraph& run) {
  if (inputs.size() < 2) throw malformed("expected a count and a condition, even if left out");
  const int64_t count =
      inputs[0] ? sole_integer(*inputs[0], "the count") : std::numeric_limits<int64_t>::max();
  if (inputs[0] && !inputs[1]) expect_few_trips(count);
  Tensor condition = inputs[1].value_or(Tensor::from<bool>({}, {true}));
  const GraphProto& body = graph_of(node, "body");
  Rounds rounds(body, all_present(inputs.subspan(2)), 1);
  for (int64_t round = 0; round < count && sole_integer(condition, "the condition") != 0; ++round) {
    Tensors arguments{Tensor::from<int64_t>({}, {round}), condition};
    arguments.insert(arguments.end(), rounds.states().begin(), rounds.states().end());
    const Tensors outputs = run(body, std::move(arguments));
    condition = outputs.front();
    rounds.add(outputs);
  }
  return std::move(rounds).finish(node);
}

int64_t count_sequences(const NodeProto& node, std::size_t inputs) {
  const auto* const count = node.find<int64_t>("num_scan_inputs");
  if (count == nullptr || *count < 1 || std::cmp_greater(*count, inputs)) {
    throw malformed("num_scan_inputs must be between 1 and {}", inputs);
  }
  return *count;
}

Tensors scan(const NodeProto& node, Tensors inputs, const RunGraph& run) {
  const Tensors sequences(inputs.end() - count_sequences(node, inputs.size()), inputs.end());
  inputs.resize(inputs.size() - sequences.size());
  const auto axis_of = [&](std::size_t i) {
    return resolve_axis(entry(node, "scan_input_axes", i), sequences[i].rank());
  };
  const int64_t length = sequences[0].shape()[axis_of(0)];
  const std::string_view directions = node.opset < 9 ? "directions" : "scan_input_directions";

  const GraphProto& body = graph_of(node, "body");
  expect_few_trips(length);
  Rounds rounds(body, std::move(inputs), 0);
  for (int64_t round = 0; round < length; ++round) {
    Tensors arguments = rounds.states();
    for (std::size_t i = 0; i < sequences.size(); ++i) {
      if (sequences[i].shape()[axis_of(i)] != length) throw bad_argument("the lengths differ");
      const int64_t step = entry(node, directions, i) != 0 ? length - 1 - round : round;
      arguments.push_back(take_step(sequences[i], axis_of(i), step));
    }
    rounds.add(run(body, std::move(arguments)));
  }
  return std::move(rounds).finish(node);
}

// Scans the first `length` steps of the sequences, and gives zeros for the rest.
Tensors scan_part(const NodeProto& node, Tensors inputs, int64_t length, const RunGraph& run) {
  const int64_t states = std::ssize(inputs) - count_sequences(node, inputs.size());
  const int64_t whole = inputs.back().shape()[resolve_axis(0, inputs.back().rank())];
  if (length < 1 || length > whole)
    throw bad_argument("a length is {}, of {} steps", length, whole);
  std::vector<int64_t> steps(length);
  std::ranges::iota(steps, 0);
  for (Tensor& sequence : std::span(inputs).subspan(states)) {
    sequence =
        reference::evaluate(ir::Gather{0}, std::array{sequence, Tensor::from({length}, steps)});
  }
  Tensors outputs = scan(node, std::move(inputs), run);
  for (Tensor& sequence : std::span(outputs).subspan(states)) {
    ir::Pad pad{std::vector<ir::Pad::Axis>(sequence.rank())};
    pad.axes[0].end = whole - length;
    sequence = reference::evaluate(pad, {&sequence, 1});
  }
  return outputs;
}

// In opset 8, every tensor has a batch axis in front.
Tensors scan_batch(const NodeProto& node, Inputs inputs, const RunGraph& run) {
  if (inputs.size() < 2) throw malformed("there is nothing to scan");

  const Tensors batched = all_present(inputs.subspan(1));
  const GraphProto& body = graph_of(node, "body");
  Rounds items(body, {}, 0);
  for (int64_t item = 0; item < batched[0].shape()[resolve_axis(0, batched[0].rank())]; ++item) {
    Tensors arguments;
    for (const Tensor& tensor : batched) arguments.push_back(take_step(tensor, 0, item));
    if (inputs[0]) {
      const int64_t length = sole_integer(take_step(*inputs[0], 0, item), "a length");
      items.add(scan_part(node, std::move(arguments), length, run));
    } else {
      items.add(scan(node, std::move(arguments), run));
    }
  }
  return std::move(items).finish(node);
}

Outputs defer(Node& /*node*/) { throw Deferred{}; }

constexpr auto kControlFlowOperators = std::to_array<Operator>({
    {"If", 1, defer},
    {"Loop", 1, defer},
    {"Scan", 8, defer},
});

}  // namespace

Family control_flow_operators() { return kControlFlowOperators; }

std::vector<Tensor> run_control_flow(const NodeProto& node,
                                     const std::vector<std::optional<Tensor>>& inputs,
                                     const RunGraph& run) {
  if (node.op_type == "Loop") return loop(node, inputs, run);
  if (node.op_type == "Scan") {
    return node.opset < 9 ? scan_batch(node, inputs, run) : scan(node, all_present(inputs), run);
  }
  required_input(node, 0);
  return run(chosen_branch(node, *inputs[0]), {});
}

const GraphProto& chosen_branch(const NodeProto& node, const Tensor& condition) {
  const GraphProto& branch =
      graph_of(node, sole_integer(condition, "the condition") != 0 ? "then_branch" : "else_branch");
  if (!branch.inputs.empty()) throw malformed("a branch takes no inputs");
  return branch;
}

const std::string& required_input(const NodeProto& node, std::size_t index) {
  if (index >= node.inputs.size() || node.inputs[index].empty()) {
    throw malformed("input {} is missing", index);
  }
  return node.inputs[index];
}

void expect_few_trips(int64_t trips) {
  if (trips > kMaxTrips)
    throw past_limit("the loops of one run may make {} trips in all", kMaxTrips);
}

}  // namespace swath::import::onnx
