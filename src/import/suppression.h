// Non-maximum suppression: of boxes that overlap, only the best stays.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/arithmetic.h"

namespace swath::import {

struct Suppression {
  int64_t most_kept;
  float most_overlap;
  std::optional<float> least_score;
  bool is_centred;

  // The boxes that stay, the best first.
  std::vector<int64_t> choose(const float* boxes, std::span<const float> scores) const;
};

}  // namespace swath::import
