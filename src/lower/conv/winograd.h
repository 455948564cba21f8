// Winograd's algorithm in floats.
#pragma once

#include "lower/conv/winograd_algorithm.h"

namespace swath::lower {

// The transforms spread NaN and turn Inf into it, so tiles that meet either are done again from
// `plain`.
std::unique_ptr<ConvAlgorithm> make_winograd(const Target& target, const Geometry& geometry,
                                             const WinogradFilters& filters, const Filters& plain);

}  // namespace swath::lower
