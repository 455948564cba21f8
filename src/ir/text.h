// A graph as text, one line for each operation: for people, and for tests that compare graphs.
#pragma once

#include <string>

#include "ir/graph.h"

namespace swath::ir {

//   %0 = input "x" : float32[batch, 3]
//   %1 = multiply(%0, float32[1, 3]{0.5, 1, 2}) : float32[batch, 3]
//   %2 = softmax{axis=1}(%1) : float32[batch, 3]
//   output "y" = %2
//
// Constants stand where they are read, the large ones without their elements. Nodes that no output
// depends on are left out, and take no number.
std::string to_text(const Graph& graph);

}  // namespace swath::ir
