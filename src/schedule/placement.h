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

// The layout of `value`, which `node` makes by a Transpose, Slice, Broadcast or Reshape. Nothing if
// a reshape needs a copy.
std::optional<runtime::Layout> view_layout(const ir::Node& node, runtime::Layout input,
                                           const ir::Binding& binding, ir::Value value);

}  // namespace swath::schedule
