// Pools of uint8, and means over all the pixels of an image.

#pragma once

#include <memory>

#include "ir/ops/reducing.h"
#include "ir/ops/windowed.h"
#include "lower/target.h"

namespace swath::lower {

std::unique_ptr<Stage> make_byte_pool(const Target& target, const ir::Pool& op, const Shape& input,
                                      const Shape& output);

// Null unless the first and the last axis stay.
std::unique_ptr<Stage> make_byte_mean(const Target& target, const ir::Reduce& op,
                                      const Shape& input, const Shape& output);

}  // namespace swath::lower
