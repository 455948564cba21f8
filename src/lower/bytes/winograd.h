// Winograd's algorithm in integers, for layers that would multiply pairs of int16 anyway. Its
// transforms fit those, so it is exact.
#pragma once

#include "lower/bytes/product.h"
#include "lower/conv/winograd_algorithm.h"

namespace swath::lower {

// Nothing if the layer has no kernels, or if its sums might not fit in 32 bits.
std::optional<WinogradScheme> integer_winograd_scheme(const Geometry& geometry,
                                                      const WordOrder& order);

std::unique_ptr<ConvAlgorithm> make_integer_winograd(const Target& target, const Geometry& geometry,
                                                     const WinogradFilters& filters,
                                                     const WordFilters& plain);

}  // namespace swath::lower
