// Convolution by its definition, as dot products of pixels with panels of filters.
#pragma once

#include "lower/conv/algorithm.h"
#include "lower/conv/narrow_product.h"

namespace swath::lower {

// Whether `method`, which is not Winograd's, can compute this convolution.
bool suits_direct(const Target& target, const Geometry& geometry, const Filters& filters,
                  ConvMethod method);

// kSkipZeros counts the zeros in each block of pixels, and leaves them out if that pays.
// kSkipPadding gives each pixel only its taps inside the input, in place of a padded copy.
// kNarrow multiplies through `narrow`.
std::unique_ptr<ConvAlgorithm> make_direct(const Target& target, const Geometry& geometry,
                                           const Filters& filters, ConvMethod method,
                                           const NarrowProduct* narrow = nullptr);

}  // namespace swath::lower
