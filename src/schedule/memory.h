// Gives each buffer its offset, so that buffers that are never alive together share memory.
#pragma once

#include "runtime/plan.h"

namespace swath::schedule {

// The plan must have its regions.
void assign_memory(runtime::Plan& plan);

}  // namespace swath::schedule
