// The one dot product, which serves dense, pointwise, grouped, transposed and Winograd convolution
// and MatMul. Two tables of offsets stand in for an im2col buffer, and let it read any layout.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/finish.h"

namespace swath::kernels {

// The matrix whose element (row, k) is data[row_offsets[row] + depth_offsets[k]].
struct DotInput {
  const float* data = nullptr;
  std::span<const int64_t> row_offsets;
  std::span<const int64_t> depth_offsets;
};

// output[row][column] = finish(start[row][column] + sum over k of input(row, k) *
// weights[k][column])
//
// Terms are added in the order of k, so a sum has the same bits however rows, columns and depth are
// cut into calls.
struct DotArgs {
  DotInput input;

  // One panel, whose rows are padded to whole vectors.
  const float* weights = nullptr;
  int64_t weights_stride = 0;
  int64_t columns = 0;

  // A bias with stride 0, or the output itself to continue a sum. Null means zeros.
  const float* start = nullptr;
  int64_t start_stride = 0;

  float* output = nullptr;
  int64_t output_stride = 0;
  Finish finish;

  // What later calls will need, to be fetched from memory behind this one's arithmetic.
  std::span<const float> upcoming;
};

// A narrow dot takes the same arguments, for columns that are too few to fill a tile. Each depth
// offset stands for this many adjacent inputs, and a row of its weights is [column][input]. It adds
// in another order than the dot, and its depth cannot be cut into calls with the same bits.
inline constexpr int kNarrowDepth = 4;

// The same product in float64, starting from a bias and with no finish. The bias and each row of
// the weights are padded to as many elements as a vector has floats.
struct DoubleDotArgs {
  const double* input = nullptr;
  std::span<const int64_t> row_offsets;
  std::span<const int64_t> depth_offsets;
  const double* bias = nullptr;
  const double* weights = nullptr;
  int64_t columns = 0;
  double* output = nullptr;
  int64_t output_stride = 0;
};

// A sparse dot takes its depth in segments of up to this many adjacent inputs,
inline constexpr int kSegmentDepth = 64;

// and keeps between this many vectors of one row's sums. Fewer leave it waiting for each
// multiply-add's result.
inline constexpr int kMinSparseVectors = 4;
inline constexpr int kMaxSparseVectors = 12;

// Sets bit k of masks[row] if input(row, k) is not zero, and returns how many bits are set.
// `input` is one segment.
struct MarkArgs {
  DotInput input;
  std::uint64_t* masks = nullptr;
};

// The dot product over one segment, leaving out the inputs that are zero. With finite weights it
// gives the same sums.
struct SparseDotArgs {
  DotArgs dot;  // Whose weights are not used.
  const std::uint64_t* masks = nullptr;

  // The segment's weights. All panels but the last are full, and none has gaps between its rows.
  std::array<const float*, kMaxSparseVectors / 2> panels{};

  // `dot.upcoming` is fetched once for each panel, this much further on each time.
  int64_t upcoming_stride = 0;
};

}  // namespace swath::kernels
