#pragma once

#include <string>
#include <vector>

#include "swath/tensor.h"

namespace swath {

/// Where the time of a run goes. `Model::profile` makes one.
struct Profile {
  struct Stage {
    std::string name;       ///< The node of the file that the stage came from.
    std::string algorithm;  ///< Such as "winograd 2x2", "depthwise" or "reference".
    Shape shape;            ///< Of the stage's output, as it is stored.
    int region = 0;         ///< Stages of one region run depth-first, band by band.
    double flops = 0;       ///< By the operation's definition, whatever the algorithm saves.
    double bytes = 0;       ///< Of its inputs, weights and output, each counted once.
    double seconds = 0;     ///< The stage's share of a run's wall time.
    double predicted_seconds = 0;
  };

  /// One stretch of one thread's work in one stage.
  struct Span {
    int stage = 0;
    int thread = 0;
    double start_seconds = 0;
    double seconds = 0;
  };

  std::vector<Stage> stages;
  std::vector<Span> trace;  ///< Of the last run.
  double seconds = 0;       ///< The median run.
  int threads = 0;
  std::string instruction_set;
  double peak_flops_per_second = 0;    ///< The measured multiply-add limit of `threads` cores.
  double cache_bytes_per_second = 0;   ///< Read and written by their copies within the L2 cache,
  double memory_bytes_per_second = 0;  ///< and beyond every cache.
};

}  // namespace swath
