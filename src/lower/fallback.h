#pragma once

#include <memory>
#include <vector>

#include "ir/graph.h"
#include "lower/target.h"

namespace swath::lower {

// Runs on the reference interpreter what no kernel runs. Every Dim in `op` must be a number.
std::unique_ptr<Stage> make_fallback(ir::Op op, std::vector<DType> input_types,
                                     std::vector<Shape> input_shapes, std::string origin);

}  // namespace swath::lower
