#pragma once

#include <limits>

#include "base/arithmetic.h"

namespace swath::kernels {

// What a convolution does to a sum while it is still in a register:
//   finish(sum) = min(max(sum + residual, low), high)
struct Finish {
  const float* residual = nullptr;  // Optional.
  int64_t residual_stride = 0;      // From one pixel to the next.
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  bool clamps() const { return low != Finish{}.low || high != Finish{}.high; }

  // The same, starting `offset` elements further into the residual.
  Finish advanced(int64_t offset) const {
    return {residual != nullptr ? residual + offset : nullptr, residual_stride, low, high};
  }
};

}  // namespace swath::kernels
