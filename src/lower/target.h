// What lowering knows beyond the graph: the machine, the user's precision, and a test's wishes.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/kernels.h"
#include "platform/cpu.h"
#include "runtime/stage.h"
#include "swath/model.h"

namespace swath::lower {

using runtime::Box;
using runtime::Index;
using runtime::Layout;
using runtime::Scratch;
using runtime::Stage;
using runtime::View;
using runtime::Work;

enum class ConvMethod : std::uint8_t {
  kDirect,
  kSkipZeros,
  kSkipPadding,
  kNarrow,
  kWinograd2,
  kWinograd4,
  kTiles,
};

// Overrides the cost model wherever the choice is possible, so that tests reach every path.
struct Forced {
  std::optional<ConvMethod> conv_method;

  // Joins as many steps as can be into each region, runs it in bands of this many rows, and gives
  // every thread a share.
  std::optional<int64_t> band_rows;
  std::optional<int64_t> strips;
};

struct Target {
  const kernels::Kernels& kernels;
  platform::Caches caches;
  Precision precision = Precision::kHighest;
  Forced forced;
  int onednn_threads = 0;  // Unless this is zero, convolutions go through oneDNN.
  std::optional<int64_t> memory_limit;
  // Whether each frame is wanted as soon as it can be had, which rules out tiles of either kind.
  bool streams = false;

  int64_t lanes() const { return kernels.lanes; }
  int64_t panel_width() const { return lanes() * kernels.panel_vectors; }

  // How many vectors hold the box's elements, with each row of channels padded to whole ones.
  double vectors_in(const Box& box) const {
    if (box.rank() == 0) return 1;
    return static_cast<double>(box.pixels().size() * ceil_div(box.channels().size(), lanes()));
  }
};

inline constexpr int64_t kFloatBytes = sizeof(float);
inline constexpr int64_t kLineFloats = kAlignment / kFloatBytes;

}  // namespace swath::lower
