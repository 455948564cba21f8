// Groups steps into regions, and cuts each into tasks and bands, for the least predicted time.
#pragma once

#include <vector>

#include "lower/target.h"
#include "schedule/tracer.h"

namespace swath::schedule {

std::vector<RegionShape> choose_regions(Tracer& tracer, const lower::Target& target, int threads);

}  // namespace swath::schedule
