// Where Winograd's tiles lie in a convolution's input and output.
#pragma once

#include "lower/conv/winograd_scheme.h"
#include "lower/geometry.h"

namespace swath::lower {

// Tiles that follow each other along the last spatial axis.
struct TileRow {
  Index first{};  // The first output of the first tile.
  int64_t count = 0;
  int64_t advance = 0;  // One period, or one output between the tiles that share a period.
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
    row.first[geometry_.column_axis()] += tiles.begin * row.advance;
    row.count = tiles.size();
    return row;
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
    const WinogradScheme::Axis& across = scheme_.along(column_axis);
    const Range columns = box[column_axis];
    const int64_t periods = ceil_div(columns.size(), across.period());
    // Each row takes some setting up, so rows go whichever way makes the fewest.
    const bool by_period = periods < across.spacing;
    const int64_t rows = by_period ? periods : across.spacing;
    const Box starts = box.pixels().with(column_axis, {0, rows});
    starts.for_each_index([&](Index first) {
      for (int axis = 1; axis < column_axis; ++axis) {
        const WinogradScheme::Axis& along = scheme_.along(axis);
        if (first[axis] % along.period() >= along.spacing) return;
      }
      first[column_axis] = columns.begin + first[column_axis] * (by_period ? across.period() : 1);
      const int64_t left = columns.end - first[column_axis];
      visit(by_period ? TileRow{first, std::min(left, across.spacing), 1}
                      : TileRow{first, ceil_div(left, across.period()), across.period()});
    });
  }

  const Geometry& geometry_;
  const WinogradScheme& scheme_;
  Box present_;  // The inputs that any output reads. A ragged last tile must not look past them.
};

}  // namespace swath::lower
