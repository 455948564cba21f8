// A graph as text, one line for each operation: for people, and for tests that compare graphs.
#pragma once

#include <string>

#include "ir/graph.h"

namespace swath::ir {

std::string to_text(const Graph& graph);

}  // namespace swath::ir
