// The geometry of a sliding window. Output sizes and input footprints are worked out here and
// nowhere else, for convolution and pooling, and for shape inference, tiling and streaming alike.
#pragma once

#include <cstdint>
#include <vector>

#include "base/range.h"
#include "ir/dim.h"

namespace swath::ir {

enum class Padding : std::uint8_t {
  kExplicit,   // pad_begin and pad_end as they stand.
  kSameUpper,  // Just enough for ceil(input / stride) outputs, with the odd element last,
  kSameLower,  // or first.
};

// Tap t of output i reads the input at i * stride + t * dilation - pad_begin.
// In a transposed convolution it is input i that writes the output there, and so padding crops the
// output; negative padding extends it.
struct WindowAxis {
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_begin = 0;
  int64_t pad_end = 0;
  Padding padding = Padding::kExplicit;

  // Keeps a last window that overhangs the padding, unless it starts past the input.
  bool keeps_overhang = false;

  // The distance from the first tap to just past the last.
  int64_t span() const { return (taps - 1) * dilation + 1; }

  // Whether output i is computed from input i alone.
  bool is_pointwise() const { return taps == 1 && stride == 1 && pad_begin == 0 && pad_end == 0; }

  Dim output_size(const Dim& input) const;

  // For explicit padding only.
  Dim transposed_output_size(const Dim& input) const;

  // The same window with explicit padding, for an input of this size.
  WindowAxis resolved(int64_t input) const;

  // The input that a tap of `output` reads. For explicit padding only.
  int64_t position(int64_t output, int64_t tap) const {
    return output * stride + tap * dilation - pad_begin;
  }

  // The inputs that `outputs` read, counting padding. For explicit padding only.
  Range footprint(Range outputs) const {
    return {position(outputs.begin, 0), position(outputs.end - 1, taps - 1) + 1};
  }

  // The taps of `output` that fall inside `inputs`. For explicit padding only.
  Range taps_inside(int64_t output, Range inputs) const;

  bool operator==(const WindowAxis&) const = default;
};

// One entry for each spatial axis. With none, a convolution is a fully connected layer.
using Window = std::vector<WindowAxis>;

}  // namespace swath::ir
