// Presents a convolution's pixels to a tile product, which reads them 16 at a time at one stride.
//
// In a padded copy of the input a tap is only an offset, and a tile runs on from the end of one row
// into the next, wasting its rows in between. An input that is in chunks already, and whose pixels
// are evenly spaced, is read in place.
#pragma once

#include "lower/conv/algorithm.h"

namespace swath::lower {

class TileRows {
 public:
  enum class Elements : std::uint8_t { kFloats, kBytes };

  struct Memory {
    std::span<kernels::Byte> copy;
    std::span<int64_t> pixels;
    std::span<int64_t> depth;
    std::span<kernels::RowTile> tiles;
    std::span<int64_t> outputs;
    std::span<int64_t> residuals;
  };

  TileRows(const Target& target, Geometry geometry, Elements elements);

  const Geometry& geometry() const { return geometry_; }
  int pieces() const { return pieces_; }
  int64_t chunks() const { return geometry_.taps().size() * group_chunks_; }
  bool has_whole_chunks() const { return geometry_.channels() % chunk_channels_ == 0; }

  // Each has the contract of its namesake in Stage. A grain of channels is whole blocks and panels.
  int64_t grain(int axis) const;
  Work work(const Box& box) const;

  Memory take(const Box& box, Scratch& scratch) const;

  // Calls `visit(product, outputs)` for each block of pixels and each group. The product lacks only
  // its weights and its output's address.
  template <typename Visit>
  void for_each_product(const Box& box, const ConvOperands& operands, const Memory& memory,
                        const Visit& visit) const {
    const kernels::TileProduct whole = prepare(box, operands, memory);
    const Range tiles{0, std::ssize(whole.tiles)};
    const Range groups = geometry_.groups_of(box.channels());
    const int64_t blocks = ceil_div(tiles.size(), kBlockTiles);
    for (int64_t block = 0; block < blocks; ++block) {
      const Range part = tiles.part(block, blocks, 2);
      for (int64_t group = groups.begin; group < groups.end && !part.empty(); ++group) {
        const Range outputs = box.channels().intersect(
            {group * geometry_.filters(), (group + 1) * geometry_.filters()});
        kernels::TileProduct product = whole;
        product.input += (group - groups.begin) * group_bytes();
        product.tiles = whole.tiles.subspan(part.begin, part.size());
        product.columns = outputs.size();
        visit(product, outputs);
      }
    }
  }

 private:
  // Their inputs stay in the L2 cache while the weights stream by.
  static constexpr int64_t kBlockTiles = 14;

  int64_t chunk_bytes() const { return int64_t{pieces_} * kernels::kLineBytes; }
  int64_t group_bytes() const { return group_chunks_ * chunk_bytes(); }
  int64_t pitch(const Box& box) const;
  int64_t column_stride() const;

  kernels::TileProduct prepare(const Box& box, const ConvOperands& operands,
                               const Memory& memory) const;
  // These give a view of bytes whose pixels begin at the box's first group, and list the pixels.
  std::optional<View> in_place(const Box& box, const View& data, const Memory& memory) const;
  View copied(const Box& box, const ConvOperands& operands, const Memory& memory) const;
  void copy_pixels(const View& data, const Index& first, int64_t count, kernels::Byte* target,
                   int64_t pitch) const;

  const Target& target_;
  Geometry geometry_;
  Elements elements_;
  int pieces_;
  int64_t chunk_channels_;
  int64_t group_chunks_;
};

}  // namespace swath::lower
