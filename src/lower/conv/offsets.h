// The two tables through which a dot reads a convolution's input, in place of an im2col buffer.
#pragma once

#include "lower/geometry.h"

namespace swath::lower {

// Where the first tap of each pixel of `box` lies.
void list_pixels(const Geometry& geometry, const Box& box, const Layout& data,
                 std::span<int64_t> offsets);

// Where each tap's channels lie, from the first tap. `taps` are all of the window's.
void list_depth(const Geometry& geometry, const Box& taps, const Layout& data,
                std::span<int64_t> offsets);

}  // namespace swath::lower
