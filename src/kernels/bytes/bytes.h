// Kernels on quantised tensors, which are all uint8. Every result is exact, and so the same on
// every instruction set. Offsets and strides count bytes unless they say otherwise.

#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "base/range.h"
#include "kernels/copy/copy.h"

namespace swath::kernels {

using Byte = std::uint8_t;

// Multiplies an int32 by a fraction for each channel, and rounds. All lists are padded to whole
// vectors. A kernel with no channels of its own reads one vector.
struct Scaling {
  // round_half_even(float(x) * factor)
  const float* factors = nullptr;
  // Without factors: ((x << left_shift) * multiplier + offset - (x & tie_bit)) >> (32 + shift), in
  // 64 bits. The tie bit is the sign's or none. A vector's offsets are those of its even lanes, and
  // then those of its odd ones.
  const std::int32_t* multipliers = nullptr;
  const std::int32_t* shifts = nullptr;
  const std::int64_t* offsets = nullptr;
  const std::int32_t* tie_bits = nullptr;     // Optional.
  const std::int32_t* left_shifts = nullptr;  // Optional. They saturate at about 2^30.
  bool may_overflow = false;                  // Whether any factor is one or more.

  bool is_none() const { return factors == nullptr && multipliers == nullptr; }
};

// min(max(scaling(sum) + zero_point, low), high)
struct ByteFinish {
  Scaling scaling;
  int zero_point = 0;
  Byte low = 0;
  Byte high = std::numeric_limits<Byte>::max();

  // Without a scaling, the output is the int32 sums.
  int64_t output_bytes() const { return scaling.is_none() ? sizeof(std::int32_t) : 1; }
};

inline constexpr ByteFinish kNoFinish;

// A word is the 32 bits that one lane multiplies and adds up in one step: two int16 inputs by two
// int16 weights, or where the CPU can, four uint8 inputs by four int8 weights.
inline constexpr int kWordBytes = 4;

// output[row][column] = finish(bias[column] + sum over k of word(row, k) . weights[k][column])
//
// word(row, k) lies at input + row_offsets[row] + depth_offsets[k]. In a depthwise product each
// column has its own, and these lie side by side, padded to whole vectors. Sums wrap around.
struct WordDotArgs {
  const Byte* input = nullptr;
  std::span<const int64_t> row_offsets;
  std::span<const int64_t> depth_offsets;

  const void* weights = nullptr;  // One panel of words, whose rows are padded to whole vectors.
  int64_t first_column = 0;       // In the bias and the finish, which are padded too.
  int64_t columns = 0;
  const std::int32_t* bias = nullptr;
  const ByteFinish* finish = nullptr;

  void* output = nullptr;
  int64_t output_stride = 0;  // In elements.
  std::span<const float> upcoming;
};

// Makes the words of a depthwise product, each from one channel of four rows of the input:
//   output[line][column - columns.begin][channel][i] = input[line[i] + column * stride + channel]
// A column outside `valid` is padding. Up to a panel of words past the end may be written.
struct InterleaveArgs {
  static constexpr int64_t kPadding = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kZeros = kPadding + 1;
  using Line = std::array<int64_t, kWordBytes>;

  const Byte* input = nullptr;
  int64_t input_stride = 0;
  std::span<const Line> lines;
  Range columns;
  Range valid;
  int64_t channels = 0;  // No more than a panel has.
  Byte padding = 0;
  Byte* output = nullptr;
  int64_t output_stride = 0;  // From one column to the next.
};

// output[pixel][c] = the largest, or finish(start + the sum), over each row and tap, of
//                    input[pixel_offsets[pixel] + row_offsets[row] + tap * tap_stride + c]
struct BytePoolArgs {
  const Byte* input = nullptr;
  std::span<const int64_t> pixel_offsets;
  std::span<const int64_t> row_offsets;
  int64_t taps = 0;
  int64_t tap_stride = 0;
  int64_t channels = 0;
  std::int32_t start = 0;
  const ByteFinish* finish = nullptr;  // Null for the largest.
  Byte* output = nullptr;
  int64_t output_stride = 0;
};

// output[row][column] = finish(combination of x[row][column] and y[row][column])
struct CombineArgs {
  enum class Kind : std::uint8_t {
    kProduct,     // (x - x.zero_point) * (y - y.zero_point)
    kSum,         // x.scaling((x - x.zero_point) << kHeadroom) + the same of y
    kDifference,  // The same with a minus.
    kFloatSum,    // round_half_even(fma(x, x.factor, fma(y, y.factor, offset))), with no scaling
  };
  static constexpr int kHeadroom = 20;

  struct Operand {
    const Byte* data = nullptr;
    int64_t row_stride = 0;
    bool repeats = false;  // Whether one element stands for its whole row.
    int zero_point = 0;
    float factor = 0;
    Scaling scaling;
  };

  Kind kind = Kind::kProduct;
  int64_t rows = 0;
  int64_t columns = 0;
  Operand x;
  Operand y;
  float offset = 0;
  ByteFinish finish;
  Byte* output = nullptr;
  int64_t output_stride = 0;
};

// Rows of elements that each become one of another type. Strides count elements.
struct ConvertArgs {
  int64_t rows = 0;
  int64_t columns = 0;
  const void* input = nullptr;
  int64_t input_stride = 0;
  void* output = nullptr;
  int64_t output_stride = 0;

  float scale = 1;
  int zero_point = 0;
  bool ties_away = false;
  const Byte* table = nullptr;
};

// One row of a resize. `rows` and each pixel's taps are both two, or both one for a plain copy.
struct ByteResampleArgs {
  const Byte* input = nullptr;
  std::span<const ResampleArgs::Tap> rows;
  std::span<const ResampleArgs::Tap> taps;
  int64_t channels = 0;
  // In fixed point the weights are multiples of 2^-10, and ties go away from 128. Otherwise the
  // four products add up in float32, column by column, and ties go up.
  bool is_fixed_point = false;
  Byte* output = nullptr;
  int64_t output_stride = 0;
};

struct ByteKernels {
  struct Product {
    void (*dot)(const WordDotArgs&) = nullptr;
    void (*depthwise)(const WordDotArgs&) = nullptr;
    int input_offset = 0;  // Is taken off each input before it is multiplied.
  };
  Product of_pairs;
  Product of_quads;  // Empty on a CPU that lacks the instruction.

  void (*interleave)(const InterleaveArgs&) = nullptr;
  void (*pool)(const BytePoolArgs&) = nullptr;
  void (*combine)(const CombineArgs&) = nullptr;
  void (*resample)(const ByteResampleArgs&) = nullptr;
  void (*copy)(const CopyArgsOf<Byte>&) = nullptr;

  void (*widen)(const ConvertArgs&) = nullptr;  // To int16.
  void (*look_up)(const ConvertArgs&) = nullptr;
  // saturate(round(x / scale) + zero_point), where NaN counts as zero.
  void (*quantize)(const ConvertArgs&) = nullptr;
  // float(x - zero_point) * scale, of bytes or of int32.
  void (*dequantize)(const ConvertArgs&) = nullptr;
  void (*dequantize_sums)(const ConvertArgs&) = nullptr;
};

}  // namespace swath::kernels
