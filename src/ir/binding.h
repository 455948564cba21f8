// A graph's sizes for one set of input shapes.
#pragma once

#include <span>
#include <vector>

#include "ir/graph.h"

namespace swath::ir {

struct Binding {
  std::vector<int64_t> symbols;  // By the symbol's index.
  std::vector<Shape> shapes;     // By value.
};

// `inputs` are in the graph's order, and only their types and shapes are read. Runs every check
// that symbolic sizes left open. Throws an Error of kind kBadArgument that names the input, or the
// node that these shapes do not suit.
Binding bind(const Graph& graph, std::span<const Tensor> inputs);

// Only the first of those checks: of the types, and of the sizes that are numbers.
void check_inputs(const Graph& graph, std::span<const Tensor> inputs);

}  // namespace swath::ir
