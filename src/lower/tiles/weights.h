// Weights in the order in which a tile product reads them.
#pragma once

#include <memory>

#include "lower/conv/filters.h"

namespace swath::lower {

// How many pieces of each float the target's precision needs.
int pieces_for(Precision precision);

// Splits these rows of up to one block of columns of a matrix, and returns the end of what it
// wrote.
kernels::Byte* split_block(const Target& target, const View& matrix, Range rows, Range columns,
                           int pieces, kernels::Byte* output);

// The bytes of one block of columns, over so many chunks.
inline int64_t block_bytes(int64_t chunks, int pieces) {
  return chunks * pieces * 2 * kernels::kTileBytes;
}

class TileWeights {
 public:
  // Splits floats.
  TileWeights(const Target& target, const Filters& filters, PagePool& pool);

  // Of int8 or uint8 weights that fit in int8 once their zero points are taken off. `taps` is a
  // view of them as [outputs, channels, taps...].
  TileWeights(const Tensor& weights, const Layout& taps, std::span<const std::int32_t> zero_points,
              int64_t groups, PagePool& pool);

  // From an output channel that starts a block of its group.
  const kernels::Byte* from(int64_t output) const { return data() + offset_of(output); }

 private:
  TileWeights(int64_t groups, int64_t filters, int64_t bytes_per_block, PagePool& pool);

  kernels::Byte* data() const { return reinterpret_cast<kernels::Byte*>(memory_.get()); }
  int64_t offset_of(int64_t output) const {
    return output / filters_ * group_bytes_ +
           output % filters_ / kernels::kBlockColumns * block_bytes_;
  }

  int64_t filters_;  // In one group.
  int64_t block_bytes_;
  int64_t group_bytes_;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace swath::lower
