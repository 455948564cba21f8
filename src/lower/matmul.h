// The product of two matrices that are both computed at run time. A constant one is a convolution.
#pragma once

#include <memory>

#include "lower/target.h"

namespace swath::lower {

std::unique_ptr<Stage> make_matmul(const Target& target, int64_t depth);

}  // namespace swath::lower
