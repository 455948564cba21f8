#pragma once

#include "ir/graph.h"

namespace swath::passes {

// An equivalent graph with the same inputs and outputs, in the form that lowering runs best.
ir::Graph optimize(const ir::Graph& graph);

}  // namespace swath::passes
