#include "schedule/placement.h"

#include <cstdlib>
#include <numeric>
#include <optional>

#include "lower/copy.h"

namespace swath::schedule {
namespace {

using ir::Value;
using runtime::Buffer;
using runtime::Layout;
using runtime::Location;

std::vector<int> inverse(std::span<const int> order) {
  std::vector<int> result(order.size());
  for (int axis = 0; axis < std::ssize(order); ++axis) result[order[axis]] = axis;
  return result;
}

// The axes from the largest stride to the least. A batch of one stays in front.
std::vector<int> memory_order(const Layout& layout) {
  std::vector<int> order(layout.rank);
  std::ranges::iota(order, 0);
  const int kept = layout.rank > 0 && layout.sizes[0] == 1 ? 1 : 0;
  std::ranges::stable_sort(order.begin() + kept, order.end(), std::greater{},
                           [&](int axis) { return std::abs(layout.strides[axis]); });
  return order;
}

class Placer {
 public:
  Placer(lower::Program& program, const ir::Binding& binding)
      : program_(program),
        graph_(program.graph()),
        binding_(binding),
        wishes_(graph_.size()),
        locations_(graph_.size()),
        dense_copies_(graph_.size()) {}

  runtime::Plan run() && {
    add_ports();
    for (Value value = graph_.size() - 1; value >= 0; --value) pass_wish_to_inputs(value);
    for (Value value = 0; value < graph_.size(); ++value) {
      if (graph_[value].op()) locations_[value] = place_operation(value);
      for (const auto& [output, location] : outputs_) {
        if (output == value) copy_unless_there(value, location_of(value), location);
      }
    }
    return std::move(plan_);
  }

 private:
  const Shape& shape(Value value) const { return binding_.shapes[value]; }
  bool is_empty(Value value) const { return checked_product(shape(value)) == 0; }

  Location new_buffer(Value value, Buffer buffer = {}) {
    buffer.element_bytes = static_cast<int64_t>(size_of(graph_[value].type.dtype));
    buffer.elements = checked_product(shape(value));
    plan_.buffers.push_back(buffer);
    return {static_cast<int>(plan_.buffers.size()) - 1, Layout::dense(shape(value))};
  }

  void add_ports() {
    for (int port = 0; const ir::Port& input : graph_.inputs()) {
      locations_[input.value] =
          new_buffer(input.value, {.home = Buffer::Home::kInput, .port = port++});
    }
    for (int port = 0; const ir::Port& output : graph_.outputs()) {
      const Value value = output.value;
      plan_.outputs.push_back({graph_[value].type.dtype, shape(value)});
      outputs_.emplace_back(value,
                            new_buffer(value, {.home = Buffer::Home::kOutput, .port = port++}));
      wish(value, outputs_.back().second);
    }
  }

  // The first wish for a value stands.
  void wish(Value value, const Location& location) {
    if (!wishes_[value]) wishes_[value] = location;
  }

  void pass_wish_to_inputs(Value value) {
    const ir::Node& node = graph_[value];
    if (is_empty(value)) return;
    if (node.as<ir::Concat>() && !wishes_[value]) wishes_[value] = new_buffer(value);
    if (!wishes_[value]) return;
    const Location whole = *wishes_[value];
    if (node.as<ir::Concat>()) {
      for_each_part(value, whole, [&](Value input, const Location& part) { wish(input, part); });
    } else if (const auto* transpose = node.as<ir::Transpose>()) {
      wish(node.inputs[0], {whole.buffer, whole.layout.transposed(inverse(transpose->order))});
    } else if (node.as<ir::Reshape>()) {
      const auto layout = whole.layout.reshaped(shape(node.inputs[0]));
      if (layout) wish(node.inputs[0], {whole.buffer, *layout});
    }
  }

  // Calls `visit(input, part)` with the place of each input in a concatenation that lies at
  // `whole`.
  template <typename Visit>
  void for_each_part(Value concat, const Location& whole, const Visit& visit) const {
    const int axis = graph_[concat].as<ir::Concat>()->axis;
    int64_t start = 0;
    for (const Value input : graph_[concat].inputs) {
      const int64_t size = shape(input)[axis];
      if (size > 0) visit(input, Location{whole.buffer, whole.layout.sliced(axis, start, size)});
      start += size;
    }
  }

  Location location_of(Value value) {
    if (!locations_[value]) {
      const void* const data = program_.constant(value).data();
      locations_[value] = new_buffer(value, {.home = Buffer::Home::kConstant, .data = data});
    }
    return *locations_[value];
  }

  Location dense_copy_of(Value value) {
    if (!dense_copies_[value]) {
      dense_copies_[value] = new_buffer(value);
      copy_unless_there(value, location_of(value), *dense_copies_[value]);
    }
    return *dense_copies_[value];
  }

  Location place_operation(Value value) {
    const ir::Node& node = graph_[value];
    if (is_empty(value)) return new_buffer(value);
    if (node.as<ir::Concat>()) return place_concat(value);
    if (node.as<ir::Reshape>()) return place_reshape(value);
    if (!node.as<ir::Transpose>() && !node.as<ir::Slice>() && !node.as<ir::Broadcast>()) {
      return place_stage(value);
    }
    Location view = location_of(node.inputs[0]);
    view.layout = *view_layout(node, view.layout, binding_, value);
    return view;
  }

  Location place_reshape(Value value) {
    const Value input = graph_[value].inputs[0];
    const Location source = location_of(input);
    if (const auto layout = source.layout.reshaped(shape(value))) return {source.buffer, *layout};
    if (wishes_[value]) {
      if (const auto layout = wishes_[value]->layout.reshaped(shape(input))) {
        copy_unless_there(value, source, {wishes_[value]->buffer, *layout});
        return *wishes_[value];
      }
    }
    return {dense_copy_of(input).buffer, Layout::dense(shape(value))};
  }

  Location place_concat(Value value) {
    // The inputs may lie side by side already, as the start of a longer concatenation.
    Location joined = location_of(graph_[value].inputs[0]);
    std::ranges::copy(shape(value), joined.layout.sizes.begin());
    bool is_joined = joined.layout.strides[graph_[value].as<ir::Concat>()->axis] != 0;
    for_each_part(value, joined, [&](Value input, const Location& part) {
      is_joined = is_joined && location_of(input) == part;
    });
    if (is_joined) return joined;

    for_each_part(value, *wishes_[value], [&](Value input, const Location& part) {
      copy_unless_there(value, location_of(input), part);
    });
    return *wishes_[value];
  }

  Location place_stage(Value value) {
    auto [stage, inputs] = program_.lower(value, binding_);
    runtime::Step step{.name = graph_[value].origin.name};
    for (int index = 0; const Value input : inputs) {
      const Location location = location_of(input);
      const bool suits = stage->accepts_input(index++, location.layout);
      step.inputs.push_back(suits ? location : dense_copy_of(input));
    }
    const bool is_granted = wishes_[value] && stage->accepts_output(wishes_[value]->layout);
    step.output = is_granted ? *wishes_[value] : new_buffer(value);
    step.stage = std::move(stage);
    return plan_.steps.emplace_back(std::move(step)).output;
  }

  // The copy runs in the memory order of the side that may be inside a region.
  void copy_unless_there(Value cause, Location from, Location to) {
    if (from == to || is_empty(cause)) return;
    const bool leaves = plan_.buffers[to.buffer].home == Buffer::Home::kOutput &&
                        plan_.buffers[from.buffer].home == Buffer::Home::kArena;
    const std::vector<int> order = memory_order(leaves ? from.layout : to.layout);
    from.layout = from.layout.transposed(order);
    to.layout = to.layout.transposed(order);
    plan_.steps.push_back({.name = graph_[cause].origin.name,
                           .stage = lower::make_copy(program_.target(), graph_[cause].type.dtype),
                           .inputs = {from},
                           .output = to});
  }

  lower::Program& program_;
  const ir::Graph& graph_;
  const ir::Binding& binding_;
  runtime::Plan plan_;
  std::vector<std::pair<Value, Location>> outputs_;

  // By value.
  std::vector<std::optional<Location>> wishes_;  // Where a reader would like it to be written.
  std::vector<std::optional<Location>> locations_;
  std::vector<std::optional<Location>> dense_copies_;
};

}  // namespace

runtime::Plan place(lower::Program& program, const ir::Binding& binding) {
  return Placer(program, binding).run();
}

std::optional<Layout> view_layout(const ir::Node& node, Layout input, const ir::Binding& binding,
                                  Value value) {
  const Shape& shape = binding.shapes[value];
  if (node.as<ir::Reshape>()) return input.reshaped(shape);
  if (node.as<ir::Broadcast>()) return input.broadcast_to(shape);
  if (const auto* transpose = node.as<ir::Transpose>()) return input.transposed(transpose->order);
  for (int axis = 0; const ir::Slice::Axis& range : node.as<ir::Slice>()->axes) {
    input = input.sliced(axis, range.start.evaluate(binding.symbols), shape[axis], range.step);
    ++axis;
  }
  return input;
}

}  // namespace swath::schedule
