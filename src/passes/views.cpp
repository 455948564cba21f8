// Simplifies the operations that only re-index a tensor, and gets them out of the way of fusion.

#include <algorithm>

#include "passes/axis_order.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

// The shape in which `operand`, broadcast to a reshape's output, lines up with its input instead.
// Each axis along which the operand varies must be cut from the input whole.
std::optional<ir::Dims> shape_before_reshape(const ir::Dims& operand, const ir::Dims& input,
                                             const ir::Dims& output) {
  ir::Dims shape(input.size(), 1);
  if (ir::product(operand) == 1) return shape;
  const auto pieces = cut_into_pieces(input, output);
  if (!pieces) return std::nullopt;
  for (const Piece& piece : *pieces) {
    if (operand[piece.to] == 1) continue;
    if (piece.size != input[piece.from]) return std::nullopt;
    shape[piece.from] = piece.size;
  }
  if (ir::product(shape) != ir::product(operand)) return std::nullopt;
  return shape;
}

// The one slice that shows `first` and then `second` along `axis`, if the second carries on there.
std::optional<Match<ir::Slice>> extend_slice(Match<ir::Slice> first, const Match<ir::Slice>& second,
                                             int axis) {
  ir::Slice::Axis& range = first.op.axes[axis];
  if (first.inputs != second.inputs || range.step != 1) return std::nullopt;
  const ir::Dim& more = second.op.axes[axis].size;
  ir::Slice sequel = first.op;
  sequel.axes[axis] = {range.start + range.size, more};
  if (sequel != second.op) return std::nullopt;
  range.size = range.size + more;
  return first;
}

}  // namespace

// x[a::s][b::t]  ->  x[a + b * s::s * t]
std::optional<Value> merge_slices(Rewriter& graph, Value value) {
  auto outer = graph.producer<ir::Slice>(value);
  if (!outer) return std::nullopt;
  const auto inner = graph.producer<ir::Slice>(outer->inputs[0]);
  if (!inner) return std::nullopt;
  for (std::size_t axis = 0; axis < outer->op.axes.size(); ++axis) {
    const ir::Slice::Axis& first = inner->op.axes[axis];
    ir::Slice::Axis& second = outer->op.axes[axis];
    second.start = first.start + second.start * first.step;
    // A step that is never taken may be too large to multiply.
    const bool steps = first.size != 1 && second.size != 1;
    second.step = steps ? checked_multiply(first.step, second.step) : 1;
  }
  return graph.add(outer->op, inner->inputs);
}

// concat(..., x[a:b], x[b:c], ...)  ->  concat(..., x[a:c], ...), as in YOLO's C2f block.
// A slice of everything and a concatenation of one part both vanish.
std::optional<Value> join_adjacent_slices(Rewriter& graph, Value value) {
  const auto concat = graph.producer<ir::Concat>(value);
  if (!concat) return std::nullopt;
  std::vector<Value> parts;
  for (const Value part : concat->inputs) {
    const auto first = parts.empty() ? std::nullopt : graph.producer<ir::Slice>(parts.back());
    const auto second = graph.producer<ir::Slice>(part);
    const auto both =
        first && second ? extend_slice(*first, *second, concat->op.axis) : std::nullopt;
    if (both) {
      parts.back() = graph.add_in_place_of(part, both->op, both->inputs);
    } else {
      parts.push_back(part);
    }
  }
  if (parts.size() == concat->inputs.size()) return std::nullopt;
  return graph.add(concat->op, parts);
}

// transpose(x)  ->  reshape(x), if only axes of size one move.
std::optional<Value> reshape_instead_of_transpose(Rewriter& graph, Value value) {
  auto transpose = graph.producer<ir::Transpose>(value);
  if (!transpose) return std::nullopt;
  const Value x = transpose->inputs[0];
  Order& order = transpose->op.order;
  std::erase_if(order, [&](int axis) { return graph[x].type.shape[axis] == 1; });
  if (!std::ranges::is_sorted(order)) return std::nullopt;
  return graph.reshape(x, graph.shape(value));
}

// f(reshape(x))  ->  reshape(f(x)), and f(reshape(x), c)  ->  reshape(f(x, c)) for a constant c.
// The function meets the producer of x, and the reshape may meet another.
std::optional<Value> pointwise_before_reshape(Rewriter& graph, Value value) {
  const auto pointwise = graph.producer<ir::Pointwise>(value);
  if (!pointwise) return std::nullopt;
  const auto binary = match_with_constant(graph, value);
  if (!binary && pointwise->inputs.size() != 1) return std::nullopt;
  const auto reshape = graph.sole_producer<ir::Reshape>(binary ? binary->x : pointwise->inputs[0]);
  if (!reshape) return std::nullopt;

  std::vector<Value> inputs = reshape->inputs;
  if (binary) {
    const auto shape = shape_before_reshape(graph.shape(binary->constant), graph.shape(inputs[0]),
                                            reshape->op.shape);
    if (!shape) return std::nullopt;
    inputs.push_back(graph.reshape(binary->constant, *shape));
  }
  return graph.reshape(graph.add(pointwise->op, inputs), reshape->op.shape);
}

// conv(x[n, t, 1, c])  ->  reshape(conv(x[n, t, c])), so that rows and tiles run along an axis that
// has a length. An image of one pixel stays as it is.
std::optional<Value> drop_unit_axes(Rewriter& graph, Value value) {
  auto conv = graph.producer<ir::Conv>(value);
  if (!conv) return std::nullopt;
  ir::Window& window = conv->op.window;
  const ir::Dims data = graph.shape(conv->inputs[ir::Conv::kData]);
  const ir::Dims result = graph.shape(value);
  if (ir::product(std::span(data).subspan(1, window.size())) == 1) return std::nullopt;
  for (auto axis = std::ssize(window); axis > 0; --axis) {
    const ir::WindowAxis& along = window[axis - 1];
    if (data[axis] != 1 || result[axis] != 1 || along.taps != 1 || along.pad_begin != 0) continue;
    window.erase(window.begin() + axis - 1);
    for (int index = 0; Value& input : conv->inputs) {
      const int role = index++;
      if (role == ir::Conv::kBias || (conv->op.is_integer && role > ir::Conv::kBias)) continue;
      ir::Dims shape = graph.shape(input);
      shape.erase(shape.begin() + axis + (role == ir::Conv::kWeights ? 1 : 0));
      input = graph.settled(graph.reshape(input, std::move(shape)));
    }
  }
  if (window.size() + 2 == data.size()) return std::nullopt;
  return graph.reshape(graph.add(conv->op, conv->inputs), result);
}

// conv(x, w)  ->  transpose(conv(transpose(x), transpose(w))), for a depthwise convolution on a
// tall and narrow map, such as a spectrogram. Its kernel works along rows, and the transposes are
// views.
std::optional<Value> slide_along_longer_axis(Rewriter& graph, Value value) {
  constexpr int64_t kNarrow = 6;
  auto conv = graph.producer<ir::Conv>(value);
  if (!conv || conv->op.window.size() != 2 || conv->op.groups == 1 ||
      std::ssize(conv->inputs) > conv->op.first_operand() || conv->op.gated ||
      !conv->op.picks.empty())
    return std::nullopt;
  const ir::Dims shape = graph.shape(value);
  const auto sizes = ir::numbers(std::span(shape).subspan(1));
  if (!sizes || (*sizes)[2] != conv->op.groups || (*sizes)[1] > kNarrow ||
      (*sizes)[0] < 2 * (*sizes)[1])
    return std::nullopt;
  if (conv->op.is_integer) return std::nullopt;
  const Order swapped{0, 2, 1, 3};
  std::swap(conv->op.window[0], conv->op.window[1]);
  conv->inputs[ir::Conv::kData] = graph.transpose(conv->inputs[ir::Conv::kData], swapped);
  conv->inputs[ir::Conv::kWeights] =
      graph.settled(graph.transpose(conv->inputs[ir::Conv::kWeights], {0, 1, 3, 2}));
  return graph.transpose(graph.add(conv->op, conv->inputs), swapped);
}

// float16(float32(x))  ->  x, for x in float16
std::optional<Value> drop_round_trip(Rewriter& graph, Value value) {
  if (!graph[value].as<ir::Cast>() || graph[value].type.dtype != DType::kFloat16)
    return std::nullopt;
  const ir::Node& wide = graph[graph[value].inputs[0]];
  if (!wide.as<ir::Cast>() || wide.type.dtype != DType::kFloat32 ||
      graph[wide.inputs[0]].type.dtype != DType::kFloat16)
    return std::nullopt;
  return wide.inputs[0];
}

}  // namespace swath::passes
