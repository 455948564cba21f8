// From a model file, of whichever format its content shows, to a graph.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "ir/graph.h"

namespace swath::import {

// Large constants of the result read the file when asked, and keep it mapped until they are gone.
// Errors leave naming the path to the caller.
ir::Graph from_file(const std::filesystem::path& path);

// Large constants of the result read `bytes` when asked.
ir::Graph from_bytes(std::span<const std::byte> bytes);

}  // namespace swath::import
