// Kernels that move elements: strided copies, and rows resampled through tables.
#pragma once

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

}  // namespace swath::kernels
