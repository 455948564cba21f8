#pragma once

#include "ir/graph.h"

namespace swath::passes {

// An equivalent graph with the same inputs and outputs, in the form that lowering runs best.
// `saves_memory` allows rewrites that only make it run in less.
ir::Graph optimize(const ir::Graph& graph, bool saves_memory = false);

// The first part of that, which alone changes results by more than rounding: float16 becomes
// float32, and what lies between a Dequantize and a Quantize becomes integer arithmetic.
ir::Graph settle_arithmetic(const ir::Graph& graph);

}  // namespace swath::passes
