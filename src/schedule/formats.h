#pragma once

#include "runtime/plan.h"

namespace swath::schedule {

// Stores each tensor split into pieces if all its readers want it so and all its writers can, which
// spares the readers a pass.
void choose_formats(runtime::Plan& plan);

}  // namespace swath::schedule
