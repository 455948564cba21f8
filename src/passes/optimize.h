#pragma once

#include "ir/graph.h"

namespace swath::passes {

// An equivalent graph with the same inputs and outputs, in the form that lowering runs best.
// `saves_memory` allows rewrites that only make it run in less.
ir::Graph optimize(const ir::Graph& graph, bool saves_memory = false);

}  // namespace swath::passes
