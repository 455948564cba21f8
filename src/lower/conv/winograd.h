// Convolution by Winograd's algorithm, which trades products for sums.
//
// A block of tiles is transformed, multiplied by each strip of filters point by point, and
// transformed back strip by strip. The grid of tiles starts at output zero, whatever the box.
#pragma once

#include "lower/conv/algorithm.h"
#include "lower/conv/winograd_scheme.h"

namespace swath::lower {

// What a box would take, before any filter has been transformed.
Work winograd_work(const Target& target, const Geometry& geometry, const WinogradScheme& scheme,
                   const Filters& plain, const Box& box);

// The transforms spread NaN and turn Inf into it, so tiles that meet either are done again from
// `plain`.
std::unique_ptr<ConvAlgorithm> make_winograd(const Target& target, const Geometry& geometry,
                                             const WinogradScheme& scheme,
                                             const Filters& transformed, const Filters& plain);

}  // namespace swath::lower
