#include "lower/conv/winograd_scheme.h"

#include <functional>
#include <numeric>

namespace swath::lower {
namespace {

using kernels::kMaxPieceTaps;
using kernels::kTileAxes;
using kernels::TileForm;
using kernels::WinogradForm;

// Past this many taps, the transformed inputs of even a few tiles outgrow the caches.
constexpr int64_t kMaxTaps = 128;

// The box with `size(form)` indices on each axis of a tile.
template <typename Size>
Box tile_box(const TileForm& form, Size size) {
  std::array<int64_t, kTileAxes> shape{};
  std::ranges::transform(form, shape.begin(), std::mem_fn(size));
  return Box(shape);
}

Box products_of(const TileForm& form) { return tile_box(form, &WinogradForm::products); }

// Sums the rows of words, as a resample does those of floats.
void mix_pairs(const kernels::ResampleArgs& args) {
  const std::span output(reinterpret_cast<std::int16_t*>(args.output), 2 * args.channels);
  std::ranges::fill(output, 0);
  for (const kernels::ResampleArgs::Tap& row : args.rows) {
    const auto* input = reinterpret_cast<const std::int16_t*>(args.input + row.offset);
    const auto weight =
        static_cast<std::int16_t>(row.weight * (1 << kernels::kWinogradFractionBits));
    for (std::int16_t& sum : output) sum = static_cast<std::int16_t>(sum + weight * *input++);
  }
}

}  // namespace

std::optional<WinogradScheme> WinogradScheme::of(const ir::Window& window, int outputs) {
  WinogradScheme scheme;
  int tile_axis = kTileAxes;
  int64_t& taps = scheme.taps_;
  for (int axis = static_cast<int>(window.size()); axis > 0; --axis) {
    const ir::WindowAxis& along = window[axis - 1];
    scheme.tap_strides_[axis] = taps;
    taps *= along.taps;
    if (taps == 0 || taps > kMaxTaps) return std::nullopt;
    if (along.taps == 1 && along.pad_begin == 0 && along.pad_end == 0) continue;
    if (tile_axis == 0) return std::nullopt;
    const int64_t common = std::gcd(along.stride, along.dilation);
    scheme.axes_[axis] = {outputs, along.dilation / common, along.stride / common};
    scheme.tile_axes_[--tile_axis] = axis;
    scheme.cut_into_pieces(window, tile_axis);
  }
  const auto has_kernel = [](const Piece& piece) { return kernels::has_kernel(piece.form); };
  if (!std::ranges::all_of(scheme.pieces_, has_kernel)) return std::nullopt;
  scheme.assign_slots();
  return scheme;
}

std::optional<WinogradScheme> WinogradScheme::of_pairs(const ir::Window& window) {
  std::optional<WinogradScheme> scheme = of(window, 2);
  if (!scheme || scheme->tile_axes_.front() != kUnused) return std::nullopt;
  scheme->has_pairs_ = true;
  return scheme;
}

void WinogradScheme::cut_into_pieces(const ir::Window& window, int tile_axis) {
  const int axis = tile_axes_[tile_axis];
  const int64_t taps = window[axis - 1].taps;
  const int64_t step = axes_[axis].tap_step;
  std::vector<Piece> cut;
  for (Piece piece : pieces_) {
    for (int64_t phase = 0; phase < std::min(step, taps); ++phase) {
      for (int64_t first = phase; first < taps; first += kMaxPieceTaps * step) {
        const int64_t count = std::min<int64_t>(kMaxPieceTaps, ceil_div(taps - first, step));
        piece.form[tile_axis] = {static_cast<int>(axes_[axis].outputs), static_cast<int>(count)};
        piece.first_tap[axis] = first;
        cut.push_back(piece);
      }
    }
  }
  pieces_ = std::move(cut);
}

void WinogradScheme::assign_slots() {
  const Layout points = Layout::holding(tile_box(pieces_.front().form, &WinogradForm::points));
  std::vector<std::vector<int64_t*>> by_point(Box(points.shape()).size());
  for (Piece& piece : pieces_) {
    piece.slots.resize(products_of(piece.form).size());
    int64_t* slot = piece.slots.data();
    products_of(piece.form).for_each_index([&](Index index) {
      for (int axis = 0; axis < kTileAxes; ++axis) {
        index[axis] = piece.form[axis].point_of(static_cast<int>(index[axis]));
      }
      by_point[points.offset_of(index)].push_back(slot++);
    });
  }
  int64_t count = 0;
  for (const std::vector<int64_t*>& slots : by_point) {
    slots_by_point_.push_back({count, count + std::ssize(slots)});
    for (int64_t* const slot : slots) *slot = count++;
  }
}

std::vector<WinogradScheme::Tap> WinogradScheme::taps_of(const Piece& piece,
                                                         const Index& product) const {
  std::vector<Tap> taps;
  tile_box(piece.form, &WinogradForm::taps).for_each_index([&](const Index& tap) {
    int64_t offset = 0;
    double weight = 1;
    for (int tile_axis = 0; tile_axis < kTileAxes; ++tile_axis) {
      const int axis = tile_axes_[tile_axis];
      if (axis == kUnused) continue;
      offset +=
          (piece.first_tap[axis] + tap[tile_axis] * axes_[axis].tap_step) * tap_strides_[axis];
      weight *= piece.form[tile_axis].filter_weight(static_cast<int>(product[tile_axis]),
                                                    static_cast<int>(tap[tile_axis]));
    }
    if (weight != 0) taps.push_back({offset, static_cast<float>(weight)});
  });
  return taps;
}

Filters WinogradScheme::transform(const Target& target, const Filters& plain,
                                  PagePool& pool) const {
  std::vector<std::vector<Tap>> taps_by_slot(slots());
  for (const Piece& piece : pieces_) {
    const int64_t* slot = piece.slots.data();
    products_of(piece.form).for_each_index([&](const Index& product) {
      taps_by_slot[*slot++] = taps_of(piece, product);
    });
  }

  Filters::Sizes sizes = plain.sizes();
  sizes.taps = slots();
  sizes.channels = words_per_tap(plain);
  Filters result(target, sizes, pool);
  const Tap in_place;
  plain.for_each_panel({0, sizes.groups * sizes.filters}, [&](const Filters::Panel& panel) {
    const int64_t tap_size = sizes.channels * panel.pitch;
    float* output = result.panel(panel.outputs.begin).weights;
    for (std::vector<Tap> taps : taps_by_slot) {
      for (Tap& tap : taps) tap.offset *= tap_size;
      const kernels::ResampleArgs args{.input = panel.weights,
                                       .rows = taps,
                                       .taps = {&in_place, 1},
                                       .channels = tap_size,
                                       .output = output};
      has_pairs_ ? mix_pairs(args) : target.kernels.resample(args);
      output += tap_size;
    }
  });
  return result;
}

const WinogradFilters& WinogradCache::get(const WinogradScheme& scheme, const Target& target,
                                          const Filters& plain, PagePool& pool) {
  for (const WinogradFilters& made : made_) {
    if (made.scheme.tile_outputs() == scheme.tile_outputs() &&
        made.scheme.tile_axes() == scheme.tile_axes()) {
      return made;
    }
  }
  return made_.emplace_back(WinogradFilters{scheme, scheme.transform(target, plain, pool)});
}

}  // namespace swath::lower
