// Takes a model apart into the graphs that a run reaches, and those into the file's layers.

#pragma once

#include <functional>
#include <span>
#include <vector>

#include "import/import.h"

namespace swath {

// A graph with the inputs that it first got, and how often it ran.
struct Part {
  ir::Graph graph;
  std::vector<Tensor> inputs;
  int64_t runs = 1;
};

struct Dissection {
  std::vector<Part> parts;
  std::vector<Tensor> outputs;
};

// Gives the outputs of a graph. A script's graphs come with their compiled form.
using RunGraph = std::function<std::vector<Tensor>(const ir::Graph&, const Model* compiled,
                                                   std::span<const Tensor> inputs)>;

// Variables have their first values.
Dissection dissect(const import::Imported& imported, std::span<const Tensor> inputs,
                   const Options& options, const RunGraph& run);

// The operations that outputs depend on, grouped by the node of the file that they came from.
std::vector<std::vector<ir::Value>> group_by_origin(const ir::Graph& graph);

}  // namespace swath
