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

  // Whose rounding errors to follow. It matters where a position or a uint8 result is near a tie.
  // TFLite's linear forms take [batch, height, width, channels], and blend uint8 as its kernels do.
  enum class Arithmetic : std::uint8_t { kOnnx, kTflite, kTfliteFixedPoint };

  // The two inputs that an output lies between, and how far towards the second. For kNearest they
  // are the same.
  struct Source {
    int64_t first = 0;
    int64_t second = 0;
    float weight = 0;
  };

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

  Arithmetic arithmetic = Arithmetic::kOnnx;

  // For an axis of `inputs` elements, whose size is a number.
  bool keeps(int axis, int64_t inputs) const {
    return axes[axis].size == inputs && (axes[axis].scale == 0 || axes[axis].scale == 1);
  }
  Source source(int axis, int64_t inputs, int64_t output) const;

  bool operator==(const Resize&) const = default;
};

}  // namespace swath::ir
