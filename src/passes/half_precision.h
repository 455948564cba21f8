#pragma once

#include "ir/graph.h"

namespace swath::passes {

// The same graph computing in float32 wherever it has float16, which CPUs have no arithmetic for.
// Values are rounded to float16 only at outputs and by casts.
ir::Graph widen_halves(const ir::Graph& source);

}  // namespace swath::passes
