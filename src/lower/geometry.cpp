#include "lower/geometry.h"

namespace swath::lower {

Geometry Geometry::of(Shape input, Shape output, ir::Window window, int64_t groups) {
  for (std::size_t axis = 0; axis < window.size(); ++axis) {
    window[axis] = window[axis].resolved(input[axis + 1]);
  }
  return {std::move(input), std::move(output), std::move(window), groups};
}

Box Geometry::taps() const {
  Box result({input.data(), input.size() - 1});
  result[0] = {0, 1};
  for (int axis = 1; axis < channel_axis(); ++axis) result[axis] = {0, along(axis).taps};
  return result;
}

Box Geometry::reach(const Box& box) const {
  Box result = box;
  for (int axis = 1; axis < channel_axis(); ++axis) result[axis] = along(axis).footprint(box[axis]);
  // The usual kinds need no division, which counts in layers of a few pixels.
  if (groups == 1) {
    result[channel_axis()] = {0, box.channels().empty() ? 0 : input.back()};
  } else if (groups != input.back() || groups != output.back()) {
    const Range used = groups_of(box.channels());
    result[channel_axis()] = {used.begin * channels(), used.end * channels()};
  }
  return result;
}

}  // namespace swath::lower
