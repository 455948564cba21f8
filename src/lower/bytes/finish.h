// A requantisation, laid out as the kernels read it.

#pragma once

#include <vector>

#include "ir/quantization.h"
#include "lower/target.h"

namespace swath::lower {

class PackedFinish {
 public:
  // For groups of channels, each padded to whole vectors.
  PackedFinish(const Target& target, const ir::Requantization& rule, int64_t groups = 1,
               int64_t group_size = 1);
  PackedFinish(PackedFinish&&) = default;
  PackedFinish(const PackedFinish&) = delete;

  const kernels::ByteFinish& get() const { return finish_; }

 private:
  void add(ir::FixedPoint multiplier, Rounding rounding, int64_t lanes);

  std::vector<float> factors_;
  std::vector<std::int32_t> multipliers_;
  std::vector<std::int32_t> shifts_;
  std::vector<std::int64_t> offsets_;
  std::vector<std::int32_t> tie_bits_;
  std::vector<std::int32_t> left_shifts_;
  kernels::ByteFinish finish_;
};

}  // namespace swath::lower
