#include "lower/conv/zones.h"

#include <ranges>

namespace swath::lower {

Zones::Zones(const Geometry& geometry) : combinations_(geometry.taps()) {
  for (int axis = 1; axis < geometry.channel_axis(); ++axis) {
    const auto taps_of = [&](int64_t output) {
      return geometry.along(axis).taps_inside(output, {0, geometry.input[axis]});
    };
    const Range all_taps = combinations_[axis];
    for (int64_t first = 0; first < geometry.output[axis];) {
      const Range taps = taps_of(first);
      const auto is_alike = [&](int64_t output) { return taps_of(output) == taps; };
      const auto rest = std::views::iota(first, geometry.output[axis]);
      // The long stretch in the middle is the only one with all taps, so it can be bisected.
      const auto end = taps == all_taps ? std::ranges::partition_point(rest, is_alike)
                                        : std::ranges::find_if_not(rest, is_alike);
      const Range outputs{first, first + static_cast<int64_t>(end - rest.begin())};
      stretches_[axis].push_back({outputs, taps});
      first = outputs.end;
    }
    combinations_[axis] = {0, std::ssize(stretches_[axis])};
  }
}

}  // namespace swath::lower
