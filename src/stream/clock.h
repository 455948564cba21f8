// How many frames of each value are final, and which of them are still to be read.

#pragma once

#include "stream/pipeline.h"

namespace swath::stream {

class Clock {
 public:
  // `symbols` are those of a binding to any length.
  Clock(const Pipeline& pipeline, std::vector<int64_t> symbols);

  // By value.
  using Counts = std::vector<int64_t>;

  // The frames that are final once the inputs have had `length`.
  void count_final(int64_t length, Counts& counts);
  // The first frame of each value that anything after `done` is computed from.
  void find_oldest(const Counts& done, Counts& oldest) const;

 private:
  // What a step needs of the graph, side by side.
  struct Entry {
    ir::Value value;
    Reach reach;
    std::vector<ir::Value> inputs;  // Those that have time.
    // Where the end of the signal may cut off frames that could be computed.
    std::optional<ir::Dim> length;
    int64_t least_inputs = 0;  // Before which it gives nothing.
    int64_t extra_history = 0;
    bool is_view = false;
    bool is_recurrent = false;
  };

  std::vector<Entry> entries_;
  std::vector<int64_t> symbols_;
  std::vector<int> time_symbols_;
};

bool is_view(const ir::Node& node);

}  // namespace swath::stream
