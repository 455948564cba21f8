// Operations that combine whole axes. Lists of axes are sorted and not negative.
#pragma once

#include <cstdint>
#include <vector>

namespace swath::ir {

// The reduced axes stay, with size one.
struct Reduce {
  enum class Kind : std::uint8_t { kSum, kMean, kProduct, kMin, kMax };

  Kind kind = Kind::kSum;
  std::vector<int> axes;

  bool operator==(const Reduce&) const = default;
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
