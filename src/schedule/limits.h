// The limits that only the shapes of a run can break.
#pragma once

#include "ir/binding.h"

namespace swath::schedule {

// Throws an error that names the node and the limit.
void expect_within_limits(const ir::Graph& graph, const ir::Binding& binding);

}  // namespace swath::schedule
