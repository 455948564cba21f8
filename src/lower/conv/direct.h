// Convolution by its definition, as dot products of pixels with panels of filters.
#pragma once

#include "lower/conv/algorithm.h"

namespace swath::lower {

// With `skips_zeros`, it counts the zeros in each block of pixels and leaves them out if that pays.
std::unique_ptr<ConvAlgorithm> make_direct(const Target& target, const Geometry& geometry,
                                           const Filters& filters, bool skips_zeros);

}  // namespace swath::lower
