// Makes channel shuffles vanish into the convolutions that read them.
//
// Each channel that a convolution reads is traced back, through shuffles, splits and
// concatenations, to the tensor that it was computed in. Those tensors are written side by side,
// the convolution picks its channels from them as they lie, and its weights are shuffled instead.

#include <algorithm>
#include <map>
#include <numeric>

#include "ir/view.h"
#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

using ir::Conv;
using Indices = std::vector<int64_t>;

// Channel i of a node's result is channel `indices[i]` of `source`.
struct Selection {
  Value source;
  Indices indices;
};

Indices in_order(int64_t count) {
  Indices indices(count);
  std::ranges::iota(indices, 0);
  return indices;
}

// reshape(transpose(reshape(x))), where all three leave the pixels alone.
template <typename Graph>
std::optional<Selection> match_shuffle(const Graph& graph, Value value) {
  if (graph[value].template as<ir::Reshape>() == nullptr) return std::nullopt;
  const ir::Node& moved = graph[graph[value].inputs[0]];
  const auto* const transpose = moved.as<ir::Transpose>();
  if (transpose == nullptr) return std::nullopt;
  const ir::Node& cut = graph[moved.inputs[0]];
  const ir::Dims& shape = graph[value].type.shape;
  if (!cut.as<ir::Reshape>() || graph[cut.inputs[0]].type.shape != shape) return std::nullopt;

  const int first = static_cast<int>(shape.size()) - 1;
  if (first < 0 || cut.type.rank() <= first) return std::nullopt;
  const auto pieces = ir::numbers(std::span(cut.type.shape).subspan(first));
  if (!pieces || shape.back() != checked_product(*pieces)) return std::nullopt;
  ir::Transpose of_pieces;
  for (int position = 0; const int axis : transpose->order) {
    if (position++ >= first) {
      of_pieces.order.push_back(axis - first);
    } else if (axis != position - 1) {
      return std::nullopt;
    }
  }
  const Indices channels = in_order(shape.back().number());
  return Selection{cut.inputs[0], ir::View(*pieces).transposed(of_pieces).read(channels)};
}

// A shuffle, or a slice of the channels.
template <typename Graph>
std::optional<Selection> match_selection(const Graph& graph, Value value) {
  const ir::Node& node = graph[value];
  // A longer last axis is time rather than channels, and its list would be huge.
  constexpr int64_t kMostChannels = 1 << 16;
  const auto is_long = [&](Value x) {
    const ir::Dims& shape = graph[x].type.shape;
    return !shape.empty() && shape.back().is_number() && shape.back().number() > kMostChannels;
  };
  if (is_long(value) || std::ranges::any_of(node.inputs, is_long)) return std::nullopt;
  const auto* const slice = node.as<ir::Slice>();
  if (slice == nullptr) return match_shuffle(graph, value);
  const ir::Dims& whole = graph[node.inputs[0]].type.shape;
  if (sliced_axis(*slice, whole) != node.type.rank() - 1) return std::nullopt;
  const auto& [start, size, step] = slice->axes.back();
  if (!start.is_number() || !size.is_number()) return std::nullopt;
  Indices indices = in_order(size.number());
  for (int64_t& index : indices) index = start.number() + index * step;
  return Selection{node.inputs[0], std::move(indices)};
}

bool joins_channels(const ir::Node& node) {
  const auto* const concat = node.as<ir::Concat>();
  return concat != nullptr && concat->axis == node.type.rank() - 1;
}

bool is_depthwise(const Conv& conv, const ir::Node& node) {
  return conv.groups > 1 && node.type.shape.back() == conv.groups;
}

// For each value, whether all that reads it can take its channels in any order.
std::vector<bool> find_flexible_values(const ir::Graph& graph) {
  std::vector<bool> flexible(graph.size(), true);
  std::vector<int> readers = graph.count_live_readers();
  for (const ir::Port& output : graph.outputs()) flexible[output.value] = false;
  for (Value value = graph.size() - 1; value >= 0; --value) {
    const ir::Node& node = graph[value];
    if (readers[value] == 0) continue;
    if (const auto selection = match_selection(graph, value)) {
      // The steps inside a shuffle die with it.
      if (node.as<ir::Reshape>() != nullptr) {
        for (Value step = node.inputs[0]; step != selection->source && --readers[step] == 0;) {
          step = graph[step].inputs[0];
        }
      }
      if (!flexible[value]) flexible[selection->source] = false;
      continue;
    }
    const auto* const conv = node.as<Conv>();
    const bool takes_any = conv != nullptr && !conv->gated && node.type.dtype == DType::kFloat32 &&
                           graph[node.inputs[Conv::kWeights]].constant() != nullptr &&
                           graph[node.inputs[Conv::kBias]].constant() != nullptr &&
                           (!is_depthwise(*conv, node) ||
                            (flexible[value] && std::ssize(node.inputs) == conv->first_operand()));
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const bool is_fine = joins_channels(node) ? flexible[value] : takes_any && i == Conv::kData;
      if (!is_fine) flexible[node.inputs[i]] = false;
    }
  }
  return flexible;
}

class ShuffleFolder {
 public:
  explicit ShuffleFolder(const ir::Graph& source) : flexible_(find_flexible_values(source)) {}

  std::optional<Value> operator()(Rewriter& graph, Value value) {
    const ir::Node& node = graph[value];
    if (node.as<Conv>() != nullptr) return fold(graph, value);
    if (!flexible_[graph.source_value()]) return std::nullopt;
    if (const auto selection = match_selection(graph, value)) {
      if (node.as<ir::Slice>() != nullptr && !traces_.contains(selection->source)) {
        return std::nullopt;
      }
      Trace trace = trace_of(graph, selection->source);
      trace.channels = pick(trace.channels, selection->indices);
      traces_[value] = std::move(trace);
    } else if (joins_channels(node) && node.type.shape.back().is_number() &&
               std::ranges::any_of(node.inputs, [&](Value x) { return traces_.contains(x); })) {
      traces_[value] = trace_of(graph, value);
    }
    return std::nullopt;
  }

 private:
  // A value's channels, counted through `sources` side by side. Sources stay in the list when their
  // channels are used up, so that each list begins with the one before and shares its memory.
  struct Trace {
    std::vector<Value> sources;
    Indices channels;
  };

  static Indices pick(const Indices& from, Indices places) {
    for (int64_t& place : places) place = from[place];
    return places;
  }

  static int64_t channel_count(const Rewriter& graph, Value value) {
    return graph[value].type.shape.back().number();
  }

  Trace trace_of(const Rewriter& graph, Value value) const {
    if (traces_.contains(value)) return traces_.at(value);
    if (!joins_channels(graph[value])) return {{value}, in_order(channel_count(graph, value))};
    Trace joined;
    int64_t width = 0;
    for (const Value input : graph[value].inputs) {
      const Trace part = trace_of(graph, input);
      for (const int64_t channel : part.channels) joined.channels.push_back(width + channel);
      for (const Value source : part.sources) width += channel_count(graph, source);
      joined.sources.insert(joined.sources.end(), part.sources.begin(), part.sources.end());
    }
    return joined;
  }

  std::optional<Value> fold(Rewriter& graph, Value value) {
    auto [op, inputs] = *graph.producer<Conv>(value);
    if (!traces_.contains(inputs[Conv::kData])) return std::nullopt;
    const Trace trace = traces_.at(inputs[Conv::kData]);
    const int64_t count = std::ssize(trace.channels);
    const bool moves_filters = is_depthwise(op, graph[value]) && count == op.groups;
    if (count == 0) return std::nullopt;

    // Sorting each group's channels makes the longest runs.
    const int64_t group = moves_filters ? count : count / op.groups;
    Indices order = in_order(count);
    std::ranges::stable_sort(order, {},
                             [&](int64_t i) { return std::pair(i / group, trace.channels[i]); });
    for (const int64_t channel : pick(trace.channels, order)) {
      if (op.picks.empty() || op.picks.back().end != channel)
        op.picks.push_back({channel, channel});
      ++op.picks.back().end;
    }
    inputs[Conv::kData] = graph.add(ir::Concat{graph.rank(value) - 1}, trace.sources);
    if (op.picks == std::vector{Range{0, channel_count(graph, inputs[Conv::kData])}}) {
      op.picks.clear();
    }
    if (moves_filters) return fold_into_filters(graph, op, inputs, order);
    inputs[Conv::kWeights] = reorder_channels(graph, inputs[Conv::kWeights], op.groups, order);
    return graph.add(op, inputs);
  }

  // A depthwise convolution hands the shuffle on to its readers.
  Value fold_into_filters(Rewriter& graph, const Conv& op, std::vector<Value> inputs,
                          const Indices& order) {
    for (const int role : {Conv::kWeights, Conv::kBias}) {
      inputs[role] = graph.settled(gather(graph, inputs[role], 0, order));
    }
    const Value shuffled = graph.add(op, inputs);
    Indices places(order.size());
    for (int64_t place = 0; const int64_t channel : order) places[channel] = place++;
    const Value restored = gather(graph, shuffled, graph.rank(shuffled) - 1, places);
    traces_[restored] = {{shuffled}, places};
    return restored;
  }

  static Value reorder_channels(Rewriter& graph, Value weights, int64_t groups,
                                const Indices& order) {
    const Shape shape = *ir::numbers(graph.shape(weights));
    const int64_t filters = shape[0] / groups;
    std::vector<Value> parts;
    for (int64_t group = 0; group < groups; ++group) {
      Indices within(order.begin() + group * shape[1], order.begin() + (group + 1) * shape[1]);
      for (int64_t& channel : within) channel -= group * shape[1];
      const Value part = graph.settled(graph.slice(weights, 0, {group * filters, filters}));
      parts.push_back(graph.settled(gather(graph, part, 1, within)));
    }
    return graph.settled(graph.add(ir::Concat{0}, parts));
  }

  static Value gather(Rewriter& graph, Value x, int axis, const Indices& indices) {
    return graph.add(ir::Gather{axis},
                     {x, graph.constant(Tensor::from({std::ssize(indices)}, indices))});
  }

  std::vector<bool> flexible_;     // By the source graph's value.
  std::map<Value, Trace> traces_;  // Of the values that have passed through a shuffle.
};

}  // namespace

Rule fold_shuffles(const ir::Graph& source) { return ShuffleFolder(source); }

}  // namespace swath::passes
