// Operators with something that persists from one run to the next.
#include "import/printable.h"
#include "import/tflite/operators.h"

namespace swath::import::tflite {
namespace {

using enum Function;

Outputs call_once(Node& node) {
  node.scope().initialize_by(required(node.op().options_as_CallOnce()).subgraph());
  return {};
}

Outputs handle(Node& node) {
  const auto& options = required(node.op().options_as_VarHandle());
  node.scope().name_handle(
      node.output_tensor(),
      printable(formatted("{}/{}", flatbuffers::GetStringView(options.container()),
                          flatbuffers::GetStringView(options.name()))));
  return {};
}

Outputs read(Node& node) { return {node.scope().read(node.input_tensor(0))}; }

Outputs assign(Node& node) {
  node.scope().assign(node.input_tensor(0), node.input(1));
  return {};
}

Outputs sequence_lstm(Node& node) {
  enum {
    kWeights = 1,
    kRecurrence = 5,
    kPeepholes = 9,
    kBias = 12,
    kProjection = 16,
    kHidden = 18,
    kCell,
    kNorms
  };
  const auto& options = required(node.op().options_as_SequenceLstm());
  if (node.input(0).dtype() != DType::kFloat32 || !node.has_input(kWeights) ||
      node.has_input(kPeepholes) || node.has_input(kProjection) || node.has_input(kNorms) ||
      options.diagonal()) {
    throw unsupported(
        "integer data, coupled gates, peepholes, projections and norms are not supported");
  }
  constexpr int kTanhCode = 4;
  if (options.activation() != kTanhCode)
    throw unsupported("activations other than tanh are not supported");
  // The file has the gates in the order i, f, n, o.
  const auto gates = [&](int first) {
    return node.real(first).then(
        ir::Concat{0}, {node.real(first + 3), node.real(first + 1), node.real(first + 2)});
  };
  const auto in_layout = [&](const Operand& x) {
    return options.time_major() ? x : x.transpose({1, 0, 2});
  };
  ir::Recur op{.cell = ir::Recur::Cell::kLstm,
               .activations = {{{{kSigmoid}}, {{kTanh}}, {{kTanh}}}}};
  if (options.cell_clip() > 0) op.cell_limit = options.cell_clip();
  const Operand projections =
      in_layout(node.input_of_rank(0, 3)).matmul(gates(kWeights).transpose({1, 0})) + gates(kBias);
  const Operand first =
      node.input_of_rank(kHidden, 2).then(ir::Concat{1}, {node.input_of_rank(kCell, 2)});
  const Operand states = projections.then(op, {gates(kRecurrence), first.unsqueeze({0})});
  const ir::Dim size = node.input(kHidden).size(1);
  const Outputs last =
      split(states.slice(0, {states.size(0) - 1, 1}).squeeze({0}), 1, {size, size});
  node.scope().assign(node.input_tensor(kHidden), last[0]);
  node.scope().assign(node.input_tensor(kCell), last[1]);
  return {in_layout(states.slice(2, {0, size}))};
}

constexpr auto kStateOperators = std::to_array<Operator>({
    {44, "UNIDIRECTIONAL_SEQUENCE_LSTM", sequence_lstm},
    {129, "CALL_ONCE", call_once},
    {142, "VAR_HANDLE", handle},
    {143, "READ_VARIABLE", read},
    {144, "ASSIGN_VARIABLE", assign},
});

}  // namespace

Family state_operators() { return kStateOperators; }

}  // namespace swath::import::tflite
