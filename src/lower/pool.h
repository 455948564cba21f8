#pragma once

#include <memory>

#include "ir/ops/windowed.h"
#include "lower/target.h"

namespace swath::lower {

// The window must have an axis.
std::unique_ptr<Stage> make_pool(const Target& target, const ir::Pool& op, const Shape& input,
                                 const Shape& output);

}  // namespace swath::lower
