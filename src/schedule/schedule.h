// From a program and the shapes of its inputs to a plan.
#pragma once

#include <span>

#include "lower/program.h"
#include "runtime/plan.h"

namespace swath::schedule {

// Only the types and shapes of `inputs` are read. The plan refers to the program.
runtime::Plan make_plan(lower::Program& program, std::span<const Tensor> inputs, int threads);

}  // namespace swath::schedule
