// The sizes of one convolution or pool, once the input's shape is known.
#pragma once

#include "ir/window.h"
#include "lower/target.h"

namespace swath::lower {

// Tensors are [batch, spatial axes..., channels]. Functions that take an axis count the batch too.
struct Geometry {
  Shape input;
  Shape output;
  ir::Window window;  // With explicit padding.
  int64_t groups = 1;

  // Resolves the window's padding for this input.
  static Geometry of(Shape input, Shape output, ir::Window window, int64_t groups);

  int rank() const { return static_cast<int>(input.size()); }
  int channel_axis() const { return rank() - 1; }
  int column_axis() const { return rank() - 2; }
  const ir::WindowAxis& along(int axis) const { return window[axis - 1]; }

  // Of one group.
  int64_t channels() const { return input.back() / groups; }
  int64_t filters() const { return output.back() / groups; }

  // The window's taps, with one on the batch axis and no channel axis.
  Box taps() const;

  // The groups that these output channels belong to.
  Range groups_of(Range outputs) const {
    return {outputs.begin / filters(), ceil_div(outputs.end, filters())};
  }

  // The inputs that `box` is computed from, with the padding and without it.
  Box reach(const Box& box) const;
  Box footprint(const Box& box) const { return reach(box).intersect(Box(input)); }

  double flops(const Box& box) const {
    return 2 * static_cast<double>(box.size()) * static_cast<double>(taps().size() * channels());
  }
};

}  // namespace swath::lower
