// Operations that slide a window over channels-last data: [batch, spatial axes..., channels].
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ops/pointwise.h"
#include "ir/quantization.h"
#include "ir/window.h"

namespace swath::ir {

// epilogue(convolve(data * gate, weights) + bias)
//
// The inputs, in order:
//   data      [batch, spatial..., C]
//   weights   [O, C / groups, taps...], for the transposed form too
//   bias      [O]
//   gate      [batch or 1, 1..., C], only if `gated`: a squeeze-excite scale
//   operands  one for each step of the epilogue that takes two
//
// An integer convolution has no gate and no epilogue. It sums (data - its zero point) * (weights -
// their zero points) + bias in int32, to which padding adds nothing. Its inputs:
//   data, weights and bias  as above, in uint8, int8 or uint8, and int32
//   zero points             [batch or 1] in uint8
//   weight zero points      [O] in int32, each a value of the weights' type
struct Conv {
  static constexpr int kData = 0;
  static constexpr int kWeights = 1;
  static constexpr int kBias = 2;
  static constexpr int kGate = 3;
  static constexpr int kZeroPoints = 3;
  static constexpr int kWeightZeroPoints = 4;

  Window window;
  int64_t groups = 1;
  bool transposed = false;
  bool gated = false;

  // Applied in order, each with the running value as its first operand. A second operand has the
  // output's rank and is broadcast to its shape, never the other way.
  std::vector<Pointwise> epilogue;

  // Unless this is empty, only these channels of the data are convolved, side by side.
  std::vector<Range> picks;

  bool is_integer = false;
  std::optional<Requantization> requantization;  // Gives uint8 in place of the int32 sums.

  int64_t picked_channels() const {
    int64_t count = 0;
    for (const Range run : picks) count += run.size();
    return count;
  }
  int first_operand() const {
    return is_integer ? kWeightZeroPoints + 1 : gated ? kGate + 1 : kGate;
  }

  bool operator==(const Conv&) const = default;
};

struct Pool {
  enum class Kind : std::uint8_t {
    kMax,                 // Padding never wins, and NaN always does.
    kAverage,             // Divides by the number of taps inside the input,
    kAverageWithPadding,  // or inside the input and its padding. An overhang never counts.
  };

  Kind kind = Kind::kMax;
  Window window;

  std::optional<Averaging> averaging;  // For an average of uint8.

  bool operator==(const Pool&) const = default;
};

}  // namespace swath::ir
