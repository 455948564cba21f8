// The transforms on either side of a Winograd convolution's dot products.
//
// A tile has three axes, of which the leading ones may be unused. Transformed values are stored in
// planes, one for each product or point, as [tile][channels padded to whole vectors].
//
// Bytes have tiles of two outputs along one or two axes. Their planes hold a pair of int16 inputs,
// or an int32 sum, where a float would be.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "base/range.h"
#include "kernels/finish.h"
#include "kernels/winograd/transforms.h"

namespace swath::kernels {

inline constexpr int kTileAxes = 3;

// Integer filters are shifted left by this much, which makes their transforms whole.
inline constexpr int kWinogradFractionBits = 2;

using TileForm = std::array<WinogradForm, kTileAxes>;

// There are kernels for one or two axes with two or four outputs each, and for three of F(2, 3).
constexpr bool has_kernel(const TileForm& form) {
  if (form.front().outputs == 1) return form.back().outputs > 1;
  return std::ranges::all_of(
      form, [](const WinogradForm& axis) { return axis.outputs == 2 && axis.taps == 3; });
}

// Evenly spaced tiles of a tensor. Along an axis, element i of tile t lies at
// `first + t * advance + i * step`, and exists only if that is in `valid`.
struct TileRun {
  struct Axis {
    int64_t first = 0;
    int64_t advance = 0;
    int64_t step = 0;
    Range valid{0, 1};
  };

  std::array<Axis, kTileAxes> axes;
  int64_t tiles = 0;
};

// Where a tensor keeps the elements of a TileRun.
struct TileAddresses {
  int64_t first = 0;
  int64_t advance = 0;
  std::array<int64_t, kTileAxes> steps{};
};

// planes[plane_offsets[product]][tile] = B samples, with zero for a sample that does not exist.
// Products are numbered in row-major order.
struct WinogradInputArgs {
  TileForm form;
  TileRun run;
  int64_t channels = 0;

  const void* input = nullptr;
  TileAddresses addresses;
  std::optional<std::uint8_t> byte_padding;  // Only for an input of bytes, in place of zero.

  float* planes = nullptr;
  std::span<const int64_t> plane_offsets;
  int64_t tile_stride = 0;
};

// output = finish(bias + A sums), for the outputs that exist. Returns whether every value was
// finite before its finish. `finish.residual_stride` is not used.
struct WinogradOutputArgs {
  TileForm form;
  TileRun run;
  int64_t channels = 0;

  const float* planes = nullptr;
  int64_t plane_stride = 0;
  int64_t tile_stride = 0;
  const float* bias = nullptr;

  void* output = nullptr;
  TileAddresses addresses;
  Finish finish;
  TileAddresses residual_addresses;
};

}  // namespace swath::kernels
