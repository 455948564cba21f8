// Seeded random problems for every table of kernels, in memory that faults when it is overrun.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/estimate.h"
#include "kernels/kernels.h"
#include "support/tensors.h"

namespace swath::kernels {

// Owns its buffers. Each ends at a guard page, and has NaN in front of it.
class Problem : public testing::Random {
 public:
  explicit Problem(int seed) : Random(seed), has_non_finite_(seed % 4 == 3) {}
  ~Problem();
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  template <typename T>
  std::span<T> buffer(int64_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T))), static_cast<std::size_t>(count)};
  }

  std::span<float> copy_of(std::span<const float> values);

  std::span<Byte> bytes(int64_t count);

  // Uniform between the bounds.
  std::span<float> finite(int64_t count, float low = -1, float high = 1);

  // The same, but one problem in four has NaN or an infinity in a few places.
  std::span<float> values(int64_t count, float low = -1, float high = 1);

  // A stride for rows of `width` elements, which often leaves a gap.
  int64_t stride_for(int64_t width) { return width + one_of({0, 0, 1, 5}); }

  // Has a residual, a floor and a ceiling, each half of the time.
  Finish finish(int64_t residual_size, int64_t residual_stride);

 private:
  void* allocate(std::size_t bytes);

  bool has_non_finite_;
  std::vector<std::span<std::byte>> mappings_;
};

// The elements from the start of the first row to the end of the last.
constexpr int64_t extent(int64_t rows, int64_t stride, int64_t width) {
  return (rows - 1) * stride + width;
}

// What `finish` makes of a sum.
Estimate finished(Estimate sum, const Finish& finish, int64_t residual_offset);

// Runs `check` on `count` problems for each table that this CPU can run, in the engine's
// floating-point state, and stops at the first failure.
void for_each_problem(int count, const std::function<void(const Kernels&, Problem&)>& check);

}  // namespace swath::kernels
