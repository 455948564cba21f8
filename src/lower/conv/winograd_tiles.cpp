#include "lower/conv/winograd_tiles.h"

namespace swath::lower {

kernels::TileRun TilePlaces::run() const {
  kernels::TileRun run{.tiles = count_};
  for (int tile_axis = 0; const int axis : scheme_->tile_axes()) {
    if (axis != WinogradScheme::kUnused) run.axes[tile_axis] = axes_[axis];
    ++tile_axis;
  }
  return run;
}

kernels::TileAddresses TilePlaces::addresses(const Layout& layout, int64_t channel) const {
  kernels::TileAddresses addresses{
      .first = layout.offset + channel,
      .advance = axes_[column_axis_].advance * layout.strides[column_axis_]};
  for (int axis = 0; axis <= column_axis_; ++axis) {
    addresses.first += axes_[axis].first * layout.strides[axis];
  }
  for (int tile_axis = 0; const int axis : scheme_->tile_axes()) {
    if (axis != WinogradScheme::kUnused) {
      addresses.steps[tile_axis] = axes_[axis].step * layout.strides[axis];
    }
    ++tile_axis;
  }
  return addresses;
}

int64_t WinogradTiles::count(const Box& box) const {
  int64_t tiles = 1;
  for (int axis = 0; axis < geometry_.channel_axis(); ++axis) {
    tiles *= scheme_.along(axis).tiles_in(box[axis].size());
  }
  return tiles;
}

TilePlaces WinogradTiles::outputs(const TileRow& row) const {
  TilePlaces places;
  places.scheme_ = &scheme_;
  places.column_axis_ = geometry_.column_axis();
  places.count_ = row.count;
  for (int axis = 0; axis <= places.column_axis_; ++axis) {
    const WinogradScheme::Axis& along = scheme_.along(axis);
    places.axes_[axis] = {.first = row.first[axis],
                          .advance = axis == places.column_axis_ ? row.advance : 0,
                          .step = along.spacing,
                          .valid = {0, geometry_.output[axis]}};
  }
  return places;
}

TilePlaces WinogradTiles::samples(const TileRow& row, const WinogradScheme::Piece& piece) const {
  TilePlaces places = outputs(row);
  for (int axis = 1; axis <= places.column_axis_; ++axis) {
    const ir::WindowAxis& window = geometry_.along(axis);
    kernels::TileRun::Axis& along = places.axes_[axis];
    along = {.first = window.position(along.first, piece.first_tap[axis]),
             .advance = along.advance * window.stride,
             .step = along.step * window.stride,
             .valid = present_[axis]};
  }
  return places;
}

}  // namespace swath::lower
