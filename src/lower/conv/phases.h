// A transposed convolution as ordinary ones.
//
// Outputs that are a stride apart use the same taps, on neighbouring inputs. Each such phase is a
// convolution with those taps reversed, so no product is spent on an inserted zero.
#pragma once

#include <functional>
#include <vector>

#include "lower/conv/algorithm.h"

namespace swath::lower {

// The taps that phases use, as views of dense weights [outputs, channels, taps...]. Each tap is in
// one of them, and the last is empty: it is for phases that no tap reaches.
std::vector<Layout> tap_classes(const ir::Window& window, const Shape& weights);

using PhaseAlgorithm =
    std::function<std::unique_ptr<ConvAlgorithm>(const Geometry& phase, std::size_t tap_class)>;

std::unique_ptr<ConvAlgorithm> make_transposed(const Geometry& geometry,
                                               const PhaseAlgorithm& make_phase);

}  // namespace swath::lower
