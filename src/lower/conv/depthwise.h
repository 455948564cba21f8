// Convolution with one filter for each channel, where a vector holds neighbouring channels.
#pragma once

#include "lower/conv/algorithm.h"

namespace swath::lower {

// `filters` is one group of panels that are one vector wide.
std::unique_ptr<ConvAlgorithm> make_depthwise(const Target& target, const Geometry& geometry,
                                              const Filters& filters);

}  // namespace swath::lower
