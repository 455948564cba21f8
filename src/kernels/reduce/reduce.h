// Reductions, softmax and normalisation: whatever needs a whole line of elements at once.
#pragma once

#include <cstdint>

#include "base/arithmetic.h"

namespace swath::kernels {

// Works on `lines` lines, each of `runs` runs of `length` adjacent elements. Where `length` is one,
// the lines must be adjacent instead, and a vector takes several of them.
struct ReduceArgs {
  enum class Kind : std::uint8_t {
    // One output for each line.
    kSum,
    kMean,
    kProduct,
    kMin,
    kMax,
    // One output for each element.
    kSoftmax,
    kLogSoftmax,
    kNormalize,
  };

  struct Strides {
    int64_t line = 0;
    int64_t run = 0;
  };

  Kind kind = Kind::kSum;
  float epsilon = 0;  // For kNormalize.

  int64_t lines = 0;
  int64_t runs = 0;
  int64_t length = 0;

  const float* input = nullptr;
  Strides input_strides;
  float* output = nullptr;
  Strides output_strides;
};

// output[line] = where the greatest or the least of `length` adjacent elements lies. NaN is both.
struct FindArgs {
  bool holds_bytes = false;  // uint8, in place of float32.
  bool finds_least = false;
  bool takes_last = false;  // Of equal ones.
  int64_t length = 0;       // Fits an int32.
  int64_t lines = 0;
  const void* input = nullptr;
  int64_t input_stride = 0;
  int64_t* output = nullptr;
  int64_t output_stride = 0;
};

}  // namespace swath::kernels
