#pragma once

#include <span>

#include "runtime/executor.h"
#include "swath/profile.h"

namespace swath::runtime {

// Fills in the stages, the trace and the time of a run. `seconds_per_cycle` converts the plan's
// predictions.
Profile profile(Executor& executor, const Plan& plan, std::span<const Tensor> inputs,
                std::span<Tensor> outputs, int runs, double seconds_per_cycle);

}  // namespace swath::runtime
