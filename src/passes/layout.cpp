// Keeps tensors channels-last between the operations that need them so.
//
// Importers wrap each convolution in a pair of transposes. A value that a Transpose computes is a
// stored tensor with an order pending. Whatever can work on the stored tensor does so, and leaves
// the order pending on its own result. Thus each transpose sinks until it cancels against the next
// convolution's, or reaches an operation that truly needs it.

#include <algorithm>

#include "passes/axis_order.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

// The order in which the axes of `value` are stored.
Order stored_order(const Rewriter& graph, Value value) {
  const auto* pending = graph[value].as<ir::Transpose>();
  return pending != nullptr ? inverse(pending->order) : identity_order(graph.rank(value));
}

// For each value, the order in which its first reader with a preference wants it, or else none.
std::vector<Order> find_wanted_orders(const ir::Graph& graph) {
  std::vector<Order> wanted(graph.size());
  for (const ir::Port& output : graph.outputs()) {
    wanted[output.value] = identity_order(graph[output.value].type.rank());
  }
  for (Value value = graph.size() - 1; value >= 0; --value) {
    const ir::Node& node = graph[value];
    const Order& order = wanted[value];
    if (node.as<ir::Conv>() != nullptr || node.as<ir::Pool>() != nullptr) {
      wanted[node.inputs[0]] = identity_order(node.type.rank());
    } else if (node.op() == nullptr || order.empty()) {
      continue;
    } else if (const auto* transpose = node.as<ir::Transpose>()) {
      wanted[node.inputs[0]] = permute(transpose->order, order);
    } else if (in_order(*node.op(), order)) {
      for (const Value input : node.inputs) wanted[input] = order;
    }
  }
  return wanted;
}

// The order to work in. An operand that is broadcast is cheap to transpose, so the fullest one
// decides. Among equals, channels-last wins, and then any pending order.
Order choose_order(const Rewriter& graph, const std::vector<Value>& operands) {
  const auto claim = [&](Value operand) {
    const ir::Dims& shape = graph[operand].type.shape;
    const Order order = stored_order(graph, operand);
    return std::tuple(!graph.is_constant(operand),
                      std::ranges::count_if(shape, [](const ir::Dim& size) { return size != 1; }),
                      order == channels_last_order(graph.rank(operand)),
                      !std::ranges::is_sorted(order));
  };
  return stored_order(graph, *std::ranges::max_element(operands, {}, claim));
}

// op(transpose(x), y)  ->  transpose(op'(x, transpose'(y)))
std::optional<Value> sink_below_operation(Rewriter& graph, Value value, const Order& wanted) {
  std::vector<Value> inputs = graph[value].inputs;
  if (inputs.empty()) return std::nullopt;
  Order order = choose_order(graph, inputs);
  // A Pad can fold into a convolution only if no transpose comes between them.
  if (graph[value].as<ir::Pad>() != nullptr && std::ranges::is_sorted(order)) order = wanted;
  const bool keeps_rank = std::ssize(order) == graph.rank(value);
  if (std::ranges::is_sorted(order) || !keeps_rank) return std::nullopt;
  const auto op = in_order(*graph[value].op(), order);
  if (!op) return std::nullopt;

  for (Value& input : inputs) input = graph.transpose(input, order);
  return graph.transpose(graph.add(*op, inputs), inverse(order));
}

// The indices of `pieces` as they lie in a tensor whose axes, which `axis` names, are in `order`.
Order arrange(const std::vector<Piece>& pieces, int Piece::* axis, const Order& order) {
  const Order position = inverse(order);
  Order result = identity_order(static_cast<int>(pieces.size()));
  std::ranges::stable_sort(result, {}, [&](int piece) { return position[pieces[piece].*axis]; });
  return result;
}

// The order of a reshape's result that follows the stored pieces as closely as any: each axis goes
// where its innermost piece is, and so what was innermost stays there.
Order closest_order(const std::vector<Piece>& pieces, const Order& stored, int rank) {
  std::vector<int> innermost(rank, -1);
  for (int position = 0; position < std::ssize(stored); ++position) {
    innermost[pieces[stored[position]].to] = position;
  }
  Order order = identity_order(rank);
  std::ranges::stable_sort(order, {}, [&](int axis) { return innermost[axis]; });
  return order;
}

// reshape(transpose(x))  ->  transpose(reshape(x)), if the pieces that it joins are neighbours in
// x. Otherwise they move once, straight to where the result's readers want them.
std::optional<Value> sink_below_reshape(Rewriter& graph, Value value, const Order& wanted) {
  const Value x = graph[value].inputs[0];
  if (graph[x].as<ir::Transpose>() == nullptr) return std::nullopt;
  const ir::Dims shape = graph.shape(value);
  const auto pieces = cut_into_pieces(graph.shape(x), shape);
  if (!pieces) return std::nullopt;

  const Order stored = arrange(*pieces, &Piece::from, stored_order(graph, x));
  const auto is_free = [&](const Order& order) {
    return arrange(*pieces, &Piece::to, order) == stored;
  };
  // Several orders are free if there are axes of size one.
  Order order = channels_last_order(graph.rank(value));
  if (!is_free(order)) order = closest_order(*pieces, stored, graph.rank(value));
  if (!is_free(order) && !wanted.empty()) order = wanted;

  const Value cut = graph.reshape(graph[x].inputs[0], permute(sizes_of(*pieces), stored));
  const Order moves = permute(inverse(stored), arrange(*pieces, &Piece::to, order));
  const Value joined = graph.reshape(graph.transpose(cut, moves), permute(shape, order));
  return graph.transpose(joined, inverse(order));
}

}  // namespace

Rule sink_transposes(const ir::Graph& source) {
  return [wanted = find_wanted_orders(source)](Rewriter& graph, Value value) {
    if (graph.is_constant(value)) return std::optional<Value>();
    const Order& order = wanted[graph.source_value()];
    return graph[value].as<ir::Reshape>() != nullptr ? sink_below_reshape(graph, value, order)
                                                     : sink_below_operation(graph, value, order);
  };
}

}  // namespace swath::passes
