#include "stream/clock.h"

#include <ranges>

namespace swath::stream {

bool is_view(const ir::Node& node) {
  return node.as<ir::Transpose>() || node.as<ir::Slice>() || node.as<ir::Broadcast>() ||
         node.as<ir::Reshape>();
}

Clock::Clock(const Pipeline& pipeline, std::vector<int64_t> symbols)
    : symbols_(std::move(symbols)) {
  const auto& tracks = pipeline.timeline().tracks;
  for (ir::Value value = 0; value < pipeline.graph().size(); ++value) {
    if (!tracks[value]) continue;
    const ir::Node& node = pipeline.graph()[value];
    const ir::Dim& length = node.type.shape[tracks[value]->axis];
    Entry entry{.value = value,
                .reach = tracks[value]->reach,
                .is_view = is_view(node),
                .is_recurrent = node.as<ir::Recur>() != nullptr};
    std::ranges::copy_if(node.inputs, std::back_inserter(entry.inputs),
                         [&](ir::Value x) { return tracks[x].has_value(); });
    if (node.op() == nullptr) time_symbols_.push_back(*length.symbol_index());
    const auto* const conv = node.as<ir::Conv>();
    if (node.as<ir::Slice>() || (conv != nullptr && conv->transposed)) entry.length = length;
    if (const auto* pad = node.as<ir::Pad>(); pad && pad->mode != ir::Pad::Mode::kConstant) {
      const int64_t end = pad->axes[tracks[value]->axis].end.evaluate(symbols_);
      entry.least_inputs = pad->mode == ir::Pad::Mode::kReflect ? 1 - entry.reach.first : 1;
      entry.extra_history = end + 1;
    }
    entries_.push_back(std::move(entry));
  }
}

void Clock::count_final(int64_t length, Counts& counts) {
  for (const int symbol : time_symbols_) symbols_[symbol] = length;
  for (const Entry& entry : entries_) {
    int64_t inputs = entry.inputs.empty() ? length : counts[entry.inputs.front()];
    for (const ir::Value input : entry.inputs) inputs = std::min(inputs, counts[input]);
    int64_t count =
        inputs < std::max<int64_t>(entry.least_inputs, 1) ? 0 : entry.reach.computable(inputs);
    if (entry.length && count > 0)
      count = std::clamp<int64_t>(entry.length->evaluate(symbols_), 0, count);
    counts[entry.value] = count;
  }
}

void Clock::find_oldest(const Counts& done, Counts& oldest) const {
  for (const Entry& entry : entries_)
    oldest[entry.value] = std::max<int64_t>(0, done[entry.value] - (entry.is_recurrent ? 1 : 0));
  for (const Entry& entry : std::views::reverse(entries_)) {
    // A view's frames are its input's.
    const int64_t next = (entry.is_view ? oldest : done)[entry.value];
    const int64_t first =
        std::max<int64_t>(0, entry.reach.of({next, next + 1}).begin - entry.extra_history);
    for (const ir::Value input : entry.inputs) oldest[input] = std::min(oldest[input], first);
  }
}

}  // namespace swath::stream
