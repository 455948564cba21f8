// How much of one axis of a graph's first input each value depends on.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/graph.h"

namespace swath::ir {

// By value: the positions that one element spans, away from the edges, and of branches that join
// the widest. It is 0 for a value that does not depend on the input, and nothing from an operation
// on that combines the whole axis or mixes it with another.
std::vector<std::optional<int64_t>> receptive_fields(const Graph& graph,
                                                     std::span<const int64_t> symbols, int axis);

}  // namespace swath::ir
