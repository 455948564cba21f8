// Groups steps into regions, and cuts each into tasks and bands, for the least predicted time.
// With `frugal_rows` it goes for the least memory instead, in bands of so many rows.
#pragma once

#include <vector>

#include "lower/target.h"
#include "schedule/tracer.h"

namespace swath::schedule {

std::vector<RegionShape> choose_regions(Tracer& tracer, const lower::Target& target, int threads,
                                        std::optional<int64_t> frugal_rows);

}  // namespace swath::schedule
