// Multiplies pixels by packed filters, in blocks that suit the caches.
//
// A block of pixels meets one strip of filters after another, so the weights stream by once and in
// order. A strip's depth goes in chunks, with the partial sums kept in the L1 cache between them.
#pragma once

#include <cstdint>
#include <vector>

#include "lower/conv/filters.h"

namespace swath::lower {

class BlockProduct {
 public:
  // Pointers are to channel zero, whichever outputs are asked for.
  struct Operands {
    kernels::DotInput input;
    std::span<const Range> parts;  // Of the depth, in order. All of it where zeros are skipped.
    int64_t group_stride = 0;      // From one group's inputs to the next's.
    Range outputs;
    const float* bias = nullptr;
    float* output = nullptr;
    int64_t output_stride = 0;
    kernels::Finish finish;
  };

  struct Memory {
    std::span<float> sums;
    std::span<std::uint64_t> masks;  // [segment][pixel]
    runtime::Lookahead* lookahead = nullptr;
  };

  // Zeros can be skipped only among adjacent channels, and only if `can_skip_zeros` and the
  // weights are finite.
  BlockProduct(const Target& target, const Filters& filters, bool skips_zeros);

  static bool can_skip_zeros(const Target& target, const Filters& filters);

  // `present` is the share of the inputs that are not known to be zero.
  Work work(int64_t pixels, Range outputs, double present) const;

  Memory take(Scratch& scratch) const;
  void run(const Operands& operands, const Memory& memory) const;

 private:
  int64_t block_count(int64_t pixels) const { return ceil_div(pixels, block_pixels_); }

  // Cuts the outputs into strips for the sparse kernel.
  template <typename Visit>
  void for_each_strip(Range outputs, const Visit& visit) const;

  // The sparse kernel's time, as a share of the dense one's.
  double sparse_cost(Range strip, double density) const;

  void run_block(const Operands& block, const Memory& memory) const;
  double mark_nonzeros(const Operands& block, const Memory& memory) const;
  void run_dense(const Operands& block, const Filters::Panel& panel, const Memory& memory) const;
  void run_sparse(const Operands& block, Range strip, const Memory& memory) const;

  // All but the weights, for one chunk of a strip's depth.
  kernels::DotArgs chunk_args(const Operands& block, Range strip, Range chunk,
                              const Memory& memory) const;

  const Target& target_;
  const Filters& filters_;
  int64_t block_pixels_;
  std::vector<Range> segments_;  // Of the depth. Empty unless zeros are skipped.
};

}  // namespace swath::lower
