#pragma once

#include <memory>

#include "ir/ops/reducing.h"
#include "lower/target.h"

namespace swath::lower {

// Each gives null if the kernel cannot walk these axes: if they form more than one group, apart
// from one that ends the shape.
std::unique_ptr<Stage> make_reduce(const Target& target, const ir::Reduce& op, const Shape& input);
std::unique_ptr<Stage> make_reduce(const Target& target, const ir::Softmax& op, const Shape& input);
std::unique_ptr<Stage> make_reduce(const Target& target, const ir::Normalize& op,
                                   const Shape& input);

}  // namespace swath::lower
