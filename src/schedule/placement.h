// Decides where every value lies, and lists the steps that compute them.
//
// Slices, transposes, broadcasts and reshapes are views of their input. A value that ends up in a
// concatenation or an output is written there in the first place. A copy is added only where a
// stage cannot use the layout that results.
#pragma once

#include "lower/program.h"
#include "runtime/plan.h"

namespace swath::schedule {

// Gives a plan with its outputs, buffers and steps.
runtime::Plan place(lower::Program& program, const ir::Binding& binding);

}  // namespace swath::schedule
