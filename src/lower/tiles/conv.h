// Convolution on tiles, of floats and of bytes.
#pragma once

#include "lower/bytes/product.h"
#include "lower/tiles/rows.h"
#include "lower/tiles/weights.h"

namespace swath::lower {

// Whether the target has tiles, and the cost model finds them quicker than `cycles` for all of this
// convolution. A stream's few frames would leave them waiting for their larger weights.
bool are_tiles_quicker(const Target& target, const Geometry& geometry, TileRows::Elements elements,
                       double cycles);

// `plain` computes the results that are not finite.
std::unique_ptr<ConvAlgorithm> make_split_conv(const Target& target, const Geometry& geometry,
                                               const TileWeights& weights, const Filters& plain);

// `words` gives the bias and the finish.
std::unique_ptr<ConvAlgorithm> make_byte_tile_conv(const Target& target, const Geometry& geometry,
                                                   const TileWeights& weights,
                                                   const WordFilters& words);

}  // namespace swath::lower
