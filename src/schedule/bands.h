// Spells out a region: the boxes that each step computes in each band, and how the windows slide.
//
// Within a task no row is computed twice. Rows that two tasks need are computed by both.
#pragma once

#include "platform/cpu.h"
#include "schedule/tracer.h"

namespace swath::schedule {

// Also turns the buffers inside the region into windows of the size that it needs.
void add_region(runtime::Plan& plan, Tracer& tracer, const RegionShape& shape,
                const platform::Caches& caches);

}  // namespace swath::schedule
