// Operations that combine whole axes. Lists of axes are sorted and not negative.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/quantization.h"

namespace swath::ir {

// The reduced axes stay, with size one.
struct Reduce {
  enum class Kind : std::uint8_t { kSum, kMean, kProduct, kMin, kMax };

  Kind kind = Kind::kSum;
  std::vector<int> axes;

  std::optional<Averaging> averaging;  // For a mean of uint8.

  bool operator==(const Reduce&) const = default;
};

// Where along the last axis the greatest or the least element lies, as int64. NaN is both. The axis
// stays, with size one.
struct Find {
  bool finds_least = false;
  bool takes_last = false;  // Of equal ones.

  bool operator==(const Find&) const = default;
};

struct Softmax {
  int axis = 0;
  bool logarithm = false;

  bool operator==(const Softmax&) const = default;
};

// (x - mean) / sqrt(variance + epsilon) over `axes`: the heart of layer, group and instance norm.
struct Normalize {
  std::vector<int> axes;
  double epsilon = 0;

  bool operator==(const Normalize&) const = default;
};

// [batch..., M, K] times [batch..., K, N]. Ranks are equal, and batch axes of size one broadcast.
struct MatMul {
  bool operator==(const MatMul&) const = default;
};

}  // namespace swath::ir
