// Where Winograd's tiles lie in a convolution's input and output.
#pragma once

#include "lower/conv/winograd_scheme.h"
#include "lower/geometry.h"

namespace swath::lower {

// Tiles that follow each other along the last spatial axis, one period apart.
struct TileRow {
  Index first{};  // The first output of the first tile.
  int64_t count = 0;
};

// The elements of a row of tiles in one tensor.
class TilePlaces {
 public:
  kernels::TileRun run() const;
  kernels::TileAddresses addresses(const Layout& layout, int64_t channel) const;

 private:
  friend class WinogradTiles;

  const WinogradScheme* scheme_ = nullptr;
  int column_axis_ = 0;
  int64_t count_ = 0;
  std::array<kernels::TileRun::Axis, kMaxRank> axes_;  // By the tensor's axis.
};

class WinogradTiles {
 public:
  // Both must outlive this.
  WinogradTiles(const Geometry& geometry, const WinogradScheme& scheme)
      : geometry_(geometry), scheme_(scheme), present_(geometry.footprint(Box(geometry.output))) {}

  int64_t count(const Box& box) const;

  TileRow part(TileRow row, Range tiles) const {
    const int axis = geometry_.column_axis();
    row.first[axis] += tiles.begin * scheme_.along(axis).period();
    return {row.first, tiles.size()};
  }

  TilePlaces outputs(const TileRow& row) const;
  TilePlaces samples(const TileRow& row, const WinogradScheme::Piece& piece) const;

  // Calls `visit(rows)` for nearly equal blocks of up to `rows.size()` tiles, which cover `box`.
  template <typename Visit>
  void for_each_block(const Box& box, std::span<TileRow> rows, const Visit& visit) const {
    const Range all{0, count(box)};
    const int64_t blocks = ceil_div(all.size(), std::ssize(rows));
    int64_t block = 0;
    int64_t room = all.part(block, blocks, kTileGrain).size();
    std::size_t listed = 0;
    for_each_row(box, [&](const TileRow& row) {
      for (int64_t done = 0; done < row.count;) {
        const int64_t taken = std::min(room, row.count - done);
        rows[listed++] = part(row, {done, done + taken});
        done += taken;
        room -= taken;
        if (room > 0) continue;
        visit(rows.first(listed));
        room = all.part(++block, blocks, kTileGrain).size();
        listed = 0;
      }
    });
  }

 private:
  // The dot kernel's usual height, which divides the size of a full block.
  static constexpr int64_t kTileGrain = 6;

  template <typename Visit>
  void for_each_row(const Box& box, const Visit& visit) const {
    const int column_axis = geometry_.column_axis();
    Box starts = box.pixels();
    starts[column_axis].end =
        std::min(box[column_axis].end, box[column_axis].begin + scheme_.along(column_axis).spacing);
    starts.for_each_index([&](const Index& first) {
      for (int axis = 1; axis < column_axis; ++axis) {
        const WinogradScheme::Axis& along = scheme_.along(axis);
        if (first[axis] % along.period() >= along.spacing) return;
      }
      const int64_t left = box[column_axis].end - first[column_axis];
      visit(TileRow{first, ceil_div(left, scheme_.along(column_axis).period())});
    });
  }

  const Geometry& geometry_;
  const WinogradScheme& scheme_;
  Box present_;  // The inputs that any output reads. A ragged last tile must not look past them.
};

}  // namespace swath::lower
