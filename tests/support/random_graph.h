// Random networks, for testing whatever must keep a graph's meaning.
//
// They are chains of the blocks that real networks have, with skip connections and several outputs,
// in the form that importers give. Values stay near one and every function is continuous, so
// float32 keeps each output within a relative error of 1e-4. The reference runs one in
// milliseconds.
#pragma once

#include <vector>

#include "ir/graph.h"
#include "support/tensors.h"

namespace swath::testing {

struct RandomGraph {
  ir::Graph graph;
  std::vector<Tensor> inputs;
};

RandomGraph random_graph(Random& random);

}  // namespace swath::testing
