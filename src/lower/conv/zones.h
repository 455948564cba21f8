// Cuts a convolution's output into zones, in each of which the same taps miss the padding.
#pragma once

#include <vector>

#include "lower/geometry.h"

namespace swath::lower {

class Zones {
 public:
  explicit Zones(const Geometry& geometry);

  // Calls `visit(outputs, taps)` for each zone's part of `box`. The taps may be none.
  template <typename Visit>
  void for_each(const Box& box, const Visit& visit) const {
    combinations_.for_each_index([&](const Index& combination) {
      Box outputs = box;
      Box taps = combinations_;
      for (int axis = 1; axis < combinations_.rank(); ++axis) {
        const Stretch& stretch = stretches_[axis][combination[axis]];
        outputs[axis] = box[axis].intersect(stretch.outputs);
        taps[axis] = stretch.taps;
      }
      if (outputs.size() > 0) visit(outputs, taps);
    });
  }

 private:
  // A zone along one axis.
  struct Stretch {
    Range outputs;
    Range taps;
  };

  std::array<std::vector<Stretch>, kMaxRank> stretches_;
  Box combinations_;  // Of one stretch from each axis.
};

}  // namespace swath::lower
