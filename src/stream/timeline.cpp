#include "stream/timeline.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.h"
#include "ir/builder.h"
#include "passes/axis_order.h"

namespace swath::stream {
namespace {

using ir::Dim;
using ir::Value;
using Track = Timeline::Track;

template <typename... Args>
Error cannot_stream(fmt::format_string<Args...> reason, Args&&... args) {
  return unsupported("it cannot stream: {}", formatted(reason, std::forward<Args>(args)...));
}

// Rebuilds a graph node by node. Sizes that a file of fixed length bakes in become formulas.
class Follower {
 public:
  Follower(const ir::Graph& source, int axis) : source_(source), copies_(source.size()) {
    for (const ir::Port& port : source.inputs()) {
      for (const Dim& size : source[port.value].type.shape)
        symbols_ = std::max(symbols_, size.symbol_index().value_or(-1) + 1);
    }
    const Dim time = Dim::symbol(symbols_++, "time");
    for (const auto& [name, value] : source.inputs()) {
      ir::Type type = source[value].type;
      if (axis < -type.rank() || axis >= type.rank())
        throw bad_argument("input \"{}\" is {}, which has no axis {}", name, type.to_string(),
                           axis);
      const int own = axis < 0 ? axis + type.rank() : axis;
      if (type.shape[own].is_number()) type.shape[own] = time;
      time_symbols_.push_back(*type.shape[own].symbol_index());
      copies_[value] = noted(builder_.input(name, type), Track{own});
    }
  }

  Timeline run() && {
    const std::vector<int> readers = source_.count_live_readers();
    for (Value value = 0; value < source_.size(); ++value) {
      const ir::Node& node = source_[value];
      if (readers[value] == 0) continue;
      if (node.constant() != nullptr)
        copies_[value] = noted(builder_.constant(*node.constant()), std::nullopt);
      if (node.op() == nullptr) continue;
      builder_.set_origin(node.origin);
      copies_[value] = with_context([&] { return node.describe(); }, [&] { return copy(node); });
    }
    for (const auto& [name, value] : source_.outputs()) {
      if (!tracks_[copies_[value]])
        throw unsupported("output \"{}\" cannot stream: it has no time axis", name);
      builder_.output(name, copies_[value]);
    }
    return {std::move(builder_.graph()), std::move(tracks_)};
  }

 private:
  using Values = std::vector<Value>;

  // With one for any size but time.
  int64_t at_length(const Dim& size, int64_t length) const {
    std::vector<int64_t> symbols(symbols_, 1);
    for (const int symbol : time_symbols_) symbols[symbol] = length;
    return size.evaluate(symbols);
  }

  // The value that `size` has for every long signal, if it has one.
  std::optional<int64_t> steady(const Dim& size) const {
    const int64_t value = at_length(size, kEndless);
    for (const int64_t length : {kEndless + 1, kEndless - 1, 2 * kEndless}) {
      if (at_length(size, length) != value) return std::nullopt;
    }
    return value;
  }

  // A node that the builder has dropped as doing nothing keeps the track that it has.
  Value noted(Value value, const std::optional<Track>& track) {
    if (value < std::ssize(tracks_)) return value;
    tracks_.resize(value + 1);
    tracks_[value] = track;
    return value;
  }

  Value add(ir::Op op, const Values& inputs, int axis, const Reach& reach = {}) {
    const Value first =
        *std::ranges::find_if(inputs, [&](Value x) { return tracks_[x].has_value(); });
    const double rate =
        tracks_[first]->rate * static_cast<double>(reach.divisor) / static_cast<double>(reach.step);
    return noted(builder_.graph().add(std::move(op), inputs, origin_), Track{axis, reach, rate});
  }

  Value transpose(Value x, const passes::Order& order) {
    if (std::ranges::is_sorted(order)) return x;
    if (!tracks_[x]) return noted(builder_.transpose(x, order), std::nullopt);
    return add(ir::Transpose{order}, {x}, passes::inverse(order)[tracks_[x]->axis]);
  }

  Value copy(const ir::Node& node) {
    origin_ = node.origin;
    before_ = node.inputs.empty() ? ir::Dims() : source_[node.inputs[0]].type.shape;
    Values inputs = node.inputs;
    for (Value& input : inputs) input = copies_[input];
    const auto timed =
        std::ranges::find_if(inputs, [&](Value x) { return tracks_[x].has_value(); });
    if (timed == inputs.end()) {
      const auto* const sizes = node.as<ir::DimTensor>();
      const auto is_steady = [&](const Dim& size) { return steady(size).has_value(); };
      if (!std::ranges::all_of(sizes != nullptr ? sizes->elements : node.type.shape, is_steady))
        throw cannot_stream("it depends on the signal's length");
      return noted(builder_.graph().add(*node.op(), inputs, origin_), std::nullopt);
    }
    const int axis = tracks_[*timed]->axis;
    return std::visit([&](const auto& op) { return follow(op, inputs, axis); }, *node.op());
  }

  // The others go frame by frame with `x`.
  void expect_in_step(Value x, std::span<const Value> others) const {
    const int axis = tracks_[x]->axis;
    const Dim length = builder_.shape(x)[axis];
    for (const Value other : others) {
      if (!tracks_[other]) {
        if (builder_.shape(other)[axis] != 1)
          throw cannot_stream("a constant of shape {} fixes its length", builder_.shape(other));
      } else if (tracks_[other]->axis != axis ||
                 steady(builder_.shape(other)[axis] - length) != 0) {
        throw cannot_stream("its inputs differ in their time axes or lengths");
      }
    }
  }

  void expect_timeless(std::span<const Value> inputs) const {
    if (std::ranges::any_of(inputs, [&](Value x) { return tracks_[x].has_value(); }))
      throw cannot_stream("each frame needs all of an input");
  }

  // Kernels want adjacent channels, and some want dense frames. Time goes first for both.
  Value with_time_first(const ir::Op& op, Values inputs, int axis, const Reach& reach = {}) {
    const passes::Order order = passes::moved_first(builder_.rank(inputs[0]), axis);
    const std::optional<ir::Op> moved = passes::in_order(op, order);
    if (!moved) return add(op, inputs, axis, reach);
    for (Value& input : inputs) input = transpose(input, order);
    return transpose(add(*moved, inputs, 0, reach), passes::inverse(order));
  }

  // Any operation on single elements.
  Value follow(const auto& op, const Values& inputs, int axis) {
    expect_in_step(*std::ranges::find_if(inputs, [&](Value x) { return tracks_[x].has_value(); }),
                   inputs);
    return with_time_first(op, inputs, axis);
  }

  Value follow_across(const ir::Op& op, const Values& inputs, int axis,
                      const std::vector<int>& combined) {
    if (std::ranges::contains(combined, axis)) throw cannot_stream("it combines all of time");
    return with_time_first(op, inputs, axis);
  }

  Value follow(const ir::Reduce& op, const Values& inputs, int axis) {
    return follow_across(op, inputs, axis, op.axes);
  }
  Value follow(const ir::Normalize& op, const Values& inputs, int axis) {
    return follow_across(op, inputs, axis, op.axes);
  }
  Value follow(const ir::Softmax& op, const Values& inputs, int axis) {
    return follow_across(op, inputs, axis, {op.axis});
  }
  Value follow(const ir::Find& op, const Values& inputs, int axis) {
    return follow_across(op, inputs, axis, {builder_.rank(inputs[0]) - 1});
  }
  static Value follow(const ir::Native& /*op*/, const Values& /*inputs*/, int /*axis*/) {
    throw cannot_stream("it needs all of its input");
  }

  Value follow(const ir::Transpose& op, const Values& inputs, int /*axis*/) {
    return transpose(inputs[0], op.order);
  }

  Value follow(ir::Reshape op, const Values& inputs, int axis) {
    std::vector<int> places;
    for (int place = 0; place < std::ssize(op.shape); ++place) {
      const auto size_before = [](const ir::Dims& shape, int end) {
        return ir::product(std::span(shape).first(end));
      };
      if (steady(op.shape[place] - before_[axis]) == 0 &&
          steady(size_before(op.shape, place) - size_before(before_, axis)) == 0)
        places.push_back(place);
    }
    if (places.size() != 1)
      throw cannot_stream("from {} to {}, time does not keep an axis of its own", before_,
                          op.shape);
    op.shape[places[0]] = builder_.shape(inputs[0])[axis];
    return add(op, inputs, places[0]);
  }

  Value follow(ir::Broadcast op, const Values& inputs, int axis) {
    if (steady(op.shape[axis] - before_[axis]) != 0) throw cannot_stream("it repeats time");
    op.shape[axis] = builder_.shape(inputs[0])[axis];
    return add(op, inputs, axis);
  }

  Value follow(ir::Resize op, const Values& inputs, int axis) {
    ir::Resize::Axis& time = op.axes[axis];
    if (steady(time.size - before_[axis]) != 0 || (time.scale != 0 && time.scale != 1))
      throw cannot_stream("it resizes time");
    time.size = builder_.shape(inputs[0])[axis];
    return with_time_first(op, inputs, axis);
  }

  Value follow(ir::Slice op, const Values& inputs, int axis) {
    auto& [start, size, step] = op.axes[axis];
    if (step < 0) throw cannot_stream("it runs backwards in time");
    const std::optional<int64_t> first = steady(start);
    const bool is_fixed = before_[axis].is_number();
    if (!first || (is_fixed ? size == 1 && before_[axis] != 1 : steady(size).has_value()))
      throw cannot_stream("it takes a fixed number of frames");
    if (is_fixed) {
      const int64_t cropped =
          std::max<int64_t>(0, before_[axis].number() - *first - size.number() * step);
      size = max(ceil_div(builder_.shape(inputs[0])[axis] - (*first + cropped), step), 0);
    }
    start = *first;
    return add(op, inputs, axis, {step, 1, *first, *first});
  }

  Value follow(ir::Pad op, Values inputs, int axis) {
    using enum ir::Pad::Mode;
    const std::optional<int64_t> begin = steady(op.axes[axis].begin);
    const std::optional<int64_t> end = steady(op.axes[axis].end);
    if (!begin || !end) throw cannot_stream("its padding depends on the signal's length");
    if (op.mode == kConstant || *begin + *end == 0)
      return with_time_first(op, inputs, axis, {1, 1, -*begin, -*begin});
    if (op.mode == kWrap) throw cannot_stream("it wraps around in time");
    ir::Pad in_time{std::vector<ir::Pad::Axis>(op.axes.size()), op.mode};
    std::swap(in_time.axes[axis], op.axes[axis]);
    if (op.axes != std::vector<ir::Pad::Axis>(op.axes.size()))
      inputs = {with_time_first(op, inputs, axis)};
    return with_time_first(in_time, inputs, axis, {1, 1, -*begin, -*begin});
  }

  Value follow(const ir::Concat& op, const Values& inputs, int axis) {
    const auto has_time = [&](Value x) { return tracks_[x].has_value(); };
    if (op.axis != axis) return follow<ir::Concat>(op, inputs, axis);
    // Exporters also pad by joining zeros on.
    ir::Pad pad{std::vector<ir::Pad::Axis>(builder_.rank(inputs[0]))};
    const auto signal = std::ranges::find_if(inputs, has_time);
    for (auto part = inputs.begin(); part != inputs.end(); ++part) {
      if (part == signal) continue;
      if (!is_zeros(*part)) throw cannot_stream("it joins tensors along time");
      Dim& amount = part < signal ? pad.axes[axis].begin : pad.axes[axis].end;
      amount = amount + builder_.shape(*part)[axis];
    }
    return follow(pad, {*signal}, axis);
  }

  bool is_zeros(Value value) const {
    const ir::Node& node = builder_.graph()[value];
    if (node.as<ir::Broadcast>() || node.as<ir::Transpose>() || node.as<ir::Reshape>())
      return is_zeros(node.inputs[0]);
    if (node.constant() == nullptr) return false;
    const Tensor tensor = node.constant()->tensor();
    const std::span bytes(static_cast<const std::byte*>(tensor.data()), tensor.size_in_bytes());
    return std::ranges::count(bytes, std::byte{0}) == std::ssize(bytes);
  }

  Value follow(const ir::Gather& op, const Values& inputs, int axis) {
    if (!tracks_[inputs[0]]) return add(op, inputs, op.axis + axis);
    expect_timeless({&inputs[1], 1});
    if (axis == op.axis) throw cannot_stream("it picks frames");
    return add(op, inputs, axis < op.axis ? axis : axis + builder_.rank(inputs[1]) - 1);
  }

  Value follow(const ir::MatMul& op, const Values& inputs, int axis) {
    const int rows = builder_.rank(inputs[0]) - 2;
    if (axis < rows) return follow<ir::MatMul>(op, inputs, axis);
    if (axis > rows || tracks_[inputs[1]]) throw cannot_stream("it multiplies across time");
    return add(op, inputs, axis);
  }

  Value follow(const ir::Recur& op, const Values& inputs, int axis) {
    expect_timeless(std::span(inputs).subspan(1));
    if (axis != 0) throw cannot_stream("its steps do not go along time");
    return add(op, inputs, axis);
  }

  static Reach reach_of(const ir::Window& window, int axis, bool transposed) {
    if (axis == 0) return {};
    if (axis > std::ssize(window)) throw cannot_stream("time runs along its channels");
    const ir::WindowAxis& given = window[axis - 1];
    const ir::WindowAxis along = given.resolved(kEndless);
    if (along.pad_begin != given.resolved(kEndless * along.stride).pad_begin ||
        along.pad_begin != given.resolved(kEndless * along.stride + 1).pad_begin) {
      throw cannot_stream("with a stride of {}, its padding depends on the signal's length",
                          along.stride);
    }
    if (transposed)
      return {1, along.stride, along.pad_begin - along.span() + along.stride, along.pad_begin};
    const Range first = along.footprint({0, 1});
    return {along.stride, 1, first.begin, first.end - 1};
  }

  Value follow(const ir::Pool& op, const Values& inputs, int axis) {
    return add(op, inputs, axis, reach_of(op.window, axis, false));
  }

  // The operands of an epilogue have the output's frames rather than the data's, so if one has
  // time, the steps go by themselves.
  Value follow(ir::Conv op, Values inputs, int axis) {
    const Values operands(inputs.begin() + op.first_operand(), inputs.end());
    const Reach reach = reach_of(op.window, axis, op.transposed);
    const bool keeps_epilogue =
        tracks_[inputs[0]] && (reach == Reach{} || std::ranges::none_of(operands, [&](Value x) {
                                 return tracks_[x].has_value();
                               }));
    std::vector<ir::Pointwise> steps;
    if (!keeps_epilogue) {
      steps.swap(op.epilogue);
      inputs.resize(op.first_operand());
    }
    expect_timeless(std::span(inputs).subspan(1, op.first_operand() - 1));
    Value result = tracks_[inputs[0]]
                       ? add(op, inputs, axis, reach)
                       : noted(builder_.graph().add(op, inputs, origin_), std::nullopt);
    if (keeps_epilogue) expect_in_step(result, operands);
    for (std::size_t next = 0; const ir::Pointwise& step : steps) {
      Values pair{result};
      if (operand_count(step.function) == 2) pair.push_back(operands[next++]);
      const bool has_time = tracks_[pair.front()] || tracks_[pair.back()];
      result = has_time ? follow(step, pair, axis)
                        : noted(builder_.graph().add(step, pair, origin_), std::nullopt);
    }
    return result;
  }

  const ir::Graph& source_;
  Values copies_;
  int symbols_ = 0;
  std::vector<int> time_symbols_;
  ir::Builder builder_;
  std::vector<std::optional<Track>> tracks_;

  // Of the node that is being copied.
  ir::Origin origin_;
  ir::Dims before_;  // The shape of its first input in the source.
};

// The inputs' frames that a frame of the outputs depends on, as if the signal had no ends.
Range traced_back(const Timeline& timeline, Value output, int64_t frame) {
  const ir::Graph& graph = timeline.graph;
  std::vector<Range> needed(graph.size());
  needed[output] = {frame, frame + 1};
  Range total;
  for (Value value = output; value >= 0; --value) {
    if (needed[value].empty()) continue;
    if (graph[value].op() == nullptr) total = total.hull(needed[value]);
    for (const Value input : graph[value].inputs) {
      if (timeline.tracks[input])
        needed[input] = needed[input].hull(timeline.tracks[value]->reach.of(needed[value]));
    }
  }
  return total;
}

}  // namespace

Timeline follow_time(const ir::Graph& graph, int axis) {
  if (graph.inputs().empty()) throw bad_argument("a model without inputs cannot stream");
  Timeline timeline = Follower(graph, axis).run();
  // Strides make the reach differ from frame to frame.
  constexpr int64_t kPhases = 64;
  int64_t widest = 0;
  for (const ir::Port& output : timeline.graph.outputs()) {
    for (int64_t frame = 0; frame < kPhases; ++frame) {
      const Range needed = traced_back(timeline, output.value, frame);
      const auto own = static_cast<int64_t>(
          static_cast<double>(frame) / timeline.tracks[output.value]->rate + 1e-9);
      timeline.delay = std::max(timeline.delay, needed.end - 1 - own);
      widest = std::max(widest, needed.size());
    }
  }
  timeline.receptive_field = widest;
  for (Value value = 0; value < timeline.graph.size(); ++value) {
    if (timeline.graph[value].as<ir::Recur>() && timeline.tracks[value])
      timeline.receptive_field.reset();
  }
  return timeline;
}

}  // namespace swath::stream
