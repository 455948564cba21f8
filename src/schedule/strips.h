// Cuts a region into strips of columns, where even a few whole rows would not fit the cache.
//
// Each strip runs down the image by itself, and computes again the columns that it shares with its
// neighbours. Its windows are only as wide as it is.

#pragma once

#include "schedule/tracer.h"

namespace swath::schedule {

// The most strips that these steps, which can be fused, can be cut into.
int64_t most_strips(const Tracer& tracer, Range steps, int64_t least_columns);

// For each step, the part of its output that strip `index` of `count` needs, within `last`.
std::vector<runtime::Box> trace_strip(const Tracer& tracer, Range steps, const runtime::Box& last,
                                      int64_t index, int64_t count);

// Moves the rows of the buffers inside a region together, to the width of its widest strip.
void narrow_windows(runtime::Plan& plan, const Tracer& tracer, const RegionShape& shape);

}  // namespace swath::schedule
