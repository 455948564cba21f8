// The product of two computed matrices on tiles, for which both are split as it runs.
#pragma once

#include <memory>

#include "lower/target.h"

namespace swath::lower {

// Gives `plain` back unless tiles are quicker. Otherwise that computes the results that are not
// finite.
std::unique_ptr<Stage> on_tiles_if_quicker(const Target& target, std::unique_ptr<Stage> plain,
                                           int64_t depth, const Shape& output);

}  // namespace swath::lower
