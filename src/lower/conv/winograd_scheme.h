// How a window is cut into pieces for Winograd's algorithm.
//
// Along an axis, the outputs of a tile and the taps of a piece must be equally far apart in the
// input. A stride therefore sorts the taps into phases, and a dilation interleaves the tiles. Each
// phase is cut into pieces of up to three taps, and no piece is padded with zero weights.
//
// Each product of each piece has a slot. The slots of one point are adjacent, so that one dot
// product over slots and channels adds up all that the point receives.
#pragma once

#include <list>
#include <optional>
#include <vector>

#include "ir/window.h"
#include "lower/conv/filters.h"

namespace swath::lower {

class WinogradScheme {
 public:
  // Of the tensor. One that is not transformed has tiles of one output.
  struct Axis {
    int64_t outputs = 1;
    int64_t spacing = 1;   // Between a tile's outputs.
    int64_t tap_step = 1;  // Between a piece's taps.

    // The tiles that start in the first `spacing` outputs of a period cover all of it.
    int64_t period() const { return outputs * spacing; }
    int64_t tiles_in(int64_t size) const {
      return size / period() * spacing + std::min(size % period(), spacing);
    }
  };

  struct Piece {
    kernels::TileForm form;
    Index first_tap{};           // By the tensor's axis.
    std::vector<int64_t> slots;  // By product.
  };

  static constexpr int kUnused = -1;

  // Nothing if there are no kernels for this window with tiles of `outputs` on each axis.
  static std::optional<WinogradScheme> of(const ir::Window& window, int outputs);
  // For inputs and weights that come as pairs of int16.
  static std::optional<WinogradScheme> of_pairs(const ir::Window& window);

  // A word is one float, or one pair.
  bool has_pairs() const { return has_pairs_; }
  int64_t words_in(int64_t channels) const { return has_pairs_ ? ceil_div(channels, 2) : channels; }
  int64_t words_per_tap(const Filters& plain) const { return plain.depth() / taps_; }

  // Along each transformed axis.
  int tile_outputs() const { return pieces_.front().form.back().outputs; }

  const Axis& along(int axis) const { return axes_[axis]; }

  // The tensor's axis for each axis of a tile, or kUnused.
  const std::array<int, kernels::kTileAxes>& tile_axes() const { return tile_axes_; }

  const std::vector<Piece>& pieces() const { return pieces_; }
  const std::vector<Range>& slots_by_point() const { return slots_by_point_; }
  int64_t slots() const { return slots_by_point_.back().end; }
  int64_t points() const { return std::ssize(slots_by_point_); }

  // Filters with slots for taps.
  Filters transform(const Target& target, const Filters& plain, PagePool& pool) const;

 private:
  using Tap = kernels::ResampleArgs::Tap;

  void cut_into_pieces(const ir::Window& window, int tile_axis);
  void assign_slots();

  // The weight of each of the window's taps in one product. Offsets count taps.
  std::vector<Tap> taps_of(const Piece& piece, const Index& product) const;

  bool has_pairs_ = false;
  int64_t taps_ = 1;
  std::array<Axis, kMaxRank> axes_;
  Index tap_strides_{};
  std::array<int, kernels::kTileAxes> tile_axes_{kUnused, kUnused, kUnused};
  std::vector<Piece> pieces_{Piece{}};
  std::vector<Range> slots_by_point_;
};

struct WinogradFilters {
  WinogradScheme scheme;
  Filters transformed;
};

// The transforms of one set of filters, each made on its first use.
class WinogradCache {
 public:
  const WinogradFilters& get(const WinogradScheme& scheme, const Target& target,
                             const Filters& plain, PagePool& pool);

 private:
  std::list<WinogradFilters> made_;
};

}  // namespace swath::lower
