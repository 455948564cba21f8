#pragma once

#include <cstdint>

namespace swath::testing {

// How often any thread of this program has called operator new.
std::int64_t allocations_so_far();

}  // namespace swath::testing
