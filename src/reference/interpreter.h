// Runs operations by their definitions, in double and int64, rounding once to the result's type.
//
// It is the oracle of the tests, the constant folder, and the fallback for what no kernel runs. It
// shares no arithmetic with the kernels, and makes no attempt to be fast.
#pragma once

#include <span>
#include <vector>

#include "ir/graph.h"
#include "swath/tensor.h"

namespace swath::reference {

// Every Dim in `op` must be a number. The result may share its elements with an input.
Tensor evaluate(const ir::Op& op, std::span<const Tensor> inputs);

// Whether a node whose shapes are all numbers is within the limit on constant folding.
bool is_quick(const ir::Graph& graph, const ir::Node& node);

// Inputs and outputs are in the graph's order.
std::vector<Tensor> run(const ir::Graph& graph, std::span<const Tensor> inputs);

}  // namespace swath::reference
