// Kernels that move elements: strided copies, and rows resampled through tables.
#pragma once

#include <array>
#include <span>

#include "base/arithmetic.h"

namespace swath::kernels {

// target[row][column] = source[row][column], bit for bit. Any strides work. The quick ones repeat
// an element, keep rows whole, take every other element, or transpose.
template <typename T>
struct CopyArgsOf {
  struct Strides {
    int64_t row = 0;
    int64_t column = 0;
  };

  int64_t rows = 0;
  int64_t columns = 0;
  const T* source = nullptr;
  Strides source_strides;
  T* target = nullptr;
  Strides target_strides;
};
using CopyArgs = CopyArgsOf<float>;

// output[x][c] = sum, over each row and each of pixel x's taps, of
//                row.weight * tap.weight * input[row.offset + tap.offset + c]
// A pixel's only tap must have weight one. If its only row does too, it is copied bit for bit.
struct ResampleArgs {
  struct Tap {
    int64_t offset = 0;
    float weight = 1;
  };

  const float* input = nullptr;
  std::span<const Tap> rows;
  std::span<const Tap> taps;  // [pixel][taps_per_pixel]
  int64_t taps_per_pixel = 1;
  int64_t channels = 0;

  float* output = nullptr;
  int64_t output_stride = 0;
};

// The same for pixels of too few channels to fill a vector, whose lanes go along the row instead:
//   output[i] = sum, over each row and each of element i's taps, of
//               row.weight * tap.weight * input[row.offset + tap.offset]
struct ElementResampleArgs {
  // One tap of a vector of elements. Lanes past the row's end repeat its last.
  struct Taps {
    static constexpr int kMostLanes = 16;

    int64_t least_offset = 0;
    int64_t span = 0;                              // From that to just past the greatest.
    std::array<std::int32_t, kMostLanes> offsets;  // Beyond the least.
    std::array<float, kMostLanes> weights;
  };

  const float* input = nullptr;
  std::span<const ResampleArgs::Tap> rows;
  std::span<const Taps> taps;  // [vector][taps_per_element]
  int64_t taps_per_element = 1;
  int64_t elements = 0;
  float* output = nullptr;
};

}  // namespace swath::kernels
