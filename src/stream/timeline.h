// Follows time through a graph: where it runs in each value, and what each frame is computed from.

#pragma once

#include <optional>
#include <vector>

#include "ir/graph.h"

namespace swath::stream {

// Frame t of a result reads, of each input that has time, the frames
//   from floor((t * step + first) / divisor) to floor((t * step + last) / divisor).
struct Reach {
  int64_t step = 1;
  int64_t divisor = 1;
  int64_t first = 0;
  int64_t last = 0;

  Range of(Range frames) const {
    return {floor_div(frames.begin * step + first, divisor),
            floor_div((frames.end - 1) * step + last, divisor) + 1};
  }
  // How many frames can be computed from the first `count` of the input.
  int64_t computable(int64_t count) const {
    return std::max<int64_t>(0, ceil_div(count * divisor - last, step));
  }
  bool operator==(const Reach&) const = default;
};

struct Timeline {
  struct Track {
    int axis = 0;
    Reach reach;
    double rate = 1;  // Its frames for each of the graph's inputs'.
  };

  // The same computation for a signal of any length. Time is never the last axis of an operation
  // that has a kernel, and a Pad that repeats frames pads no other axis.
  ir::Graph graph;
  std::vector<std::optional<Track>> tracks;  // By value. Nothing for one that has no time.

  int64_t delay = 0;
  std::optional<int64_t> receptive_field;
};

// A length that no signal reaches, and that every usual stride divides.
inline constexpr int64_t kEndless = (int64_t{1} << 30) * 3 * 3 * 5 * 5 * 7;

// Throws an Error of kind kUnsupported, which names the first node that cannot stream.
Timeline follow_time(const ir::Graph& graph, int axis);

}  // namespace swath::stream
