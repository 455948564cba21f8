// The two tables through which a dot reads a convolution's input, in place of an im2col buffer.
#pragma once

#include "lower/geometry.h"

namespace swath::lower {

// Where the first tap of each pixel of `box` lies.
void list_pixels(const Geometry& geometry, const Box& box, const Layout& data,
                 std::span<int64_t> offsets);

// Where `count` evenly spaced inputs lie for each of `taps`, from the window's first tap.
void list_runs(const Geometry& geometry, const Box& taps, const Layout& data, int64_t count,
               int64_t stride, std::span<int64_t> offsets);

// The same for each tap's channels.
inline void list_depth(const Geometry& geometry, const Box& taps, const Layout& data,
                       std::span<int64_t> offsets) {
  list_runs(geometry, taps, data, geometry.channels(), data.channel_stride(), offsets);
}

}  // namespace swath::lower
