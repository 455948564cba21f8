#pragma once

#include <cstdint>
#include <vector>

#include "ir/dim.h"

namespace swath::ir {

// Resamples any axes. Positions outside the input take the value at its edge.
struct Resize {
  enum class Mode : std::uint8_t { kNearest, kLinear };

  // Where output x lies in the input.
  enum class Mapping : std::uint8_t {
    kHalfPixel,         // (x + 1/2) / scale - 1/2
    kPytorchHalfPixel,  // The same, but 0 if the output has one element.
    kAlignCorners,      // x * (input - 1) / (output - 1), or 0 if the output has one element.
    kAsymmetric,        // x / scale
  };

  enum class Rounding : std::uint8_t { kHalfDown, kHalfUp, kFloor, kCeil };

  // Every axis has an entry.
  struct Axis {
    Dim size;
    float scale = 0;  // Zero stands for size / input.

    bool operator==(const Axis&) const = default;
  };

  std::vector<Axis> axes;
  Mode mode = Mode::kNearest;
  Mapping mapping = Mapping::kHalfPixel;
  Rounding rounding = Rounding::kHalfDown;  // For kNearest.

  bool operator==(const Resize&) const = default;
};

}  // namespace swath::ir
