#pragma once

#include "lower/target.h"

namespace swath::lower {

// A cast from float32 to float16, or the other way.
std::unique_ptr<Stage> make_half_cast(const Target& target, DType to);

}  // namespace swath::lower
