// Evaluates operations on constants, at once or as recipes.
//
// The reference interpreter does the work, except for the few operations that rules apply to whole
// weight tensors: loading a model waits for those, so they have plain, fast loops here.
#pragma once

#include <span>
#include <vector>

#include "ir/graph.h"

namespace swath::passes {

// Whether `node` is an operation whose result follows from its inputs alone, with no symbolic size.
bool can_fold(const ir::Node& node);

Tensor fold(const ir::Op& op, std::span<const Tensor> operands);

// Reads nothing until the result is asked for its elements.
ir::Constant fold_later(const ir::Node& node, std::vector<ir::Constant> operands);

}  // namespace swath::passes
