#pragma once

#include "ir/ops/moving.h"
#include "lower/target.h"

namespace swath::lower {

// For float32 data and int64 indices. `origin` names the node in the error for a bad index.
std::unique_ptr<Stage> make_gather(const ir::Gather& op, const Shape& data, const Shape& indices,
                                   std::string origin);

}  // namespace swath::lower
