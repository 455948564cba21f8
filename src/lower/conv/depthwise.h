// Convolution with one filter for each channel, where a vector holds neighbouring channels.
#pragma once

#include "ir/ops/windowed.h"
#include "lower/conv/algorithm.h"

namespace swath::lower {

// `filters` is one group of panels that are one vector wide.
// Whether each group has as many filters as channels, and a vector holds several whole groups.
bool suits_depthwise(const Target& target, const ir::Conv& op, const Shape& weights);

std::unique_ptr<ConvAlgorithm> make_depthwise(const Target& target, const Geometry& geometry,
                                              const Filters& filters);

}  // namespace swath::lower
