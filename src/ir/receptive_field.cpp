#include "ir/receptive_field.h"

#include <cmath>

namespace swath::ir {
namespace {

// Where the input's axis lies in a value. Both figures count the input's positions.
struct Trace {
  int axis = 0;
  double step = 1;  // From one element to the next.
  double field = 1;

  // After an operation that reads `taps` neighbours, and moves on by `stride` of them.
  Trace widened(double taps, double stride) const {
    return {axis, step * stride, field + (taps - 1) * step};
  }
};

// Takes a trace through one operation, from the input that has `before` to a result with `after`.
struct Tracer {
  Trace trace;
  Shape before;
  Shape after;

  using Result = std::optional<Trace>;

  // Any operation that keeps elements in their places.
  Result operator()(const auto& /*op*/) const { return trace; }

  Result operator()(const Conv& op) const { return slide(op.window, op.transposed); }
  Result operator()(const Pool& op) const { return slide(op.window, false); }
  Result operator()(const Reduce& op) const { return unless_among(op.axes); }
  Result operator()(const Normalize& op) const { return unless_among(op.axes); }
  Result operator()(const Softmax& op) const { return unless_among({op.axis}); }
  Result operator()(const Find& /*op*/) const { return unless_among({last_axis()}); }
  Result operator()(const MatMul& /*op*/) const { return unless_among({last_axis()}); }
  Result operator()(const Recur& /*op*/) const { return unless_among({0, last_axis()}); }
  Result operator()(const Native& /*op*/) const { return std::nullopt; }

  Result operator()(const Gather& op) const {
    if (trace.axis <= op.axis) return unless_among({op.axis});
    return moved_to(trace.axis + std::ssize(after) - std::ssize(before));
  }
  Result operator()(const Transpose& op) const {
    return moved_to(std::ranges::find(op.order, trace.axis) - op.order.begin());
  }
  Result operator()(const Slice& op) const {
    return trace.widened(1, std::abs(static_cast<double>(op.axes[trace.axis].step)));
  }

  Result operator()(const Resize& op) const {
    if (after[trace.axis] == before[trace.axis]) return trace;

    return trace.widened(op.mode == Resize::Mode::kNearest ? 1 : 2, shrinkage(trace.axis));
  }

  // The axis may be split, or joined with those after it, as in a pixel shuffle.
  Result operator()(const Reshape& /*op*/) const {
    const int64_t outside = checked_product(std::span(before).first(trace.axis));
    for (auto place = std::ssize(after) - 1; place >= 0; --place) {
      if (checked_product(std::span(after).first(place)) != outside || after[place] == 1) continue;
      const double stride = shrinkage(place);
      return moved_to(place).widened(std::max(stride, 1.0), stride);
    }
    return std::nullopt;
  }

  Result slide(const Window& window, bool transposed) const {
    if (trace.axis == 0) return trace;
    if (trace.axis == last_axis()) return std::nullopt;
    const auto span = static_cast<double>(window[trace.axis - 1].span());
    const auto stride = static_cast<double>(window[trace.axis - 1].stride);
    return transposed ? trace.widened(std::ceil(span / stride), 1 / stride)
                      : trace.widened(span, stride);
  }

  Result unless_among(const std::vector<int>& combined) const {
    return std::ranges::contains(combined, trace.axis) ? Result() : trace;
  }

  Trace moved_to(int64_t axis) const { return {static_cast<int>(axis), trace.step, trace.field}; }
  int last_axis() const { return static_cast<int>(before.size()) - 1; }
  double shrinkage(int64_t place) const {
    return static_cast<double>(before[trace.axis]) /
           static_cast<double>(std::max<int64_t>(after[place], 1));
  }
};

// Whether a node reads this input element by element with its result, whatever else it does.
bool is_added_on(const Node& node, int input) {
  return node.as<Conv>() && input >= node.as<Conv>()->first_operand();
}

// Whether every element of this input may reach any of the result's.
bool is_read_whole(const Node& node, int input) {
  return input > 0 &&
         (node.as<Conv>() || node.as<MatMul>() || node.as<Recur>() || node.as<Gather>());
}

}  // namespace

std::vector<std::optional<int64_t>> receptive_fields(const Graph& graph,
                                                     std::span<const int64_t> symbols, int axis) {
  const auto shape_of = [&](Value value) {
    Shape shape;
    for (const Dim& size : graph[value].type.shape) shape.push_back(size.evaluate(symbols));
    return shape;
  };
  std::vector<std::optional<Trace>> traces(graph.size(), Trace{.field = 0});
  traces[graph.inputs().front().value] = Trace{axis};
  std::vector<std::optional<int64_t>> fields;
  for (Value value = 0; value < graph.size(); ++value) {
    const Node& node = graph[value];
    std::optional<Trace>& own = traces[value];
    for (int i = 0; own && i < std::ssize(node.inputs); ++i) {
      std::optional<Trace> trace = traces[node.inputs[i]];
      if (trace && trace->field == 0) continue;
      if (trace && !is_added_on(node, i)) {
        trace =
            is_read_whole(node, i)
                ? std::nullopt
                : std::visit(Tracer{*trace, shape_of(node.inputs[i]), shape_of(value)}, *node.op());
      }
      if (trace && own->field > 0 && own->axis != trace->axis) trace.reset();
      if (!trace || trace->field > own->field) own = trace;
    }
    fields.push_back(own ? std::optional<int64_t>(std::llround(own->field)) : std::nullopt);
  }
  return fields;
}

}  // namespace swath::ir
