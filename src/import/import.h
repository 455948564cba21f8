// From a model file, of whichever format its content shows, to a graph.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "import/script.h"
#include "ir/graph.h"

namespace swath::import {

struct Imported {
  ir::Graph graph;                         // With a script, it holds only the inputs.
  std::shared_ptr<Script> script;          // Null for an ordinary network.
  std::vector<std::string> unused_inputs;  // Left out, since the chosen outputs do not need them.
  std::map<std::string, Scale> scales;     // Of the quantised inputs and outputs.
  // The graph's last inputs take these at first, and then its last outputs of the run before.
  std::vector<Tensor> state;
  Metadata metadata;
};

// `outputs` names any tensors to return in place of the model's own.
//
// Large constants of the graph read the file when asked, and keep it mapped until they are gone.
// Errors leave naming the path to the caller.
Imported from_file(const std::filesystem::path& path, std::span<const std::string> outputs);

// Large constants of the graph read `bytes` when asked.
Imported from_bytes(std::span<const std::byte> bytes, std::span<const std::string> outputs);

}  // namespace swath::import
