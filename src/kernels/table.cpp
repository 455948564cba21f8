#include "kernels/target.h"

namespace swath::kernels::SWATH_TARGET {

// With `extended`, for a CPU that has a dot product of bytes.
Kernels table(bool extended, Tiles tiles) {
  return {
      .name = HWY_STR(SWATH_TARGET),
      .lanes = kLanes,
      .panel_vectors = kPanelVectors,
      .dot = dot,
      .narrow_dot = narrow_dot,
      .mark_nonzeros = mark_nonzeros,
      .sparse_dot = sparse_dot,
      .dot_of_doubles = dot_of_doubles,
      .depthwise = depthwise,
      .winograd_input = winograd_input,
      .winograd_output = winograd_output,
      .winograd_integer_output = winograd_integer_output,
      .pointwise = pointwise,
      .compare = compare,
      .select = select,
      .reduce = reduce,
      .find = find,
      .copy = copy,
      .copy_halves = copy_halves,
      .resample = resample,
      .resample_elements = resample_elements,
      .widen_halves = widen_halves,
      .narrow_to_halves = narrow_to_halves,
      .bytes =
          {
              .of_pairs = kProductOfPairs,
              .of_quads = extended ? kProductOfQuads : ByteKernels::Product{},
              .interleave = interleave_rows,
              .pool = pool_bytes,
              .combine = combine,
              .resample = resample_bytes,
              .copy = copy_bytes,
              .widen = widen_bytes,
              .look_up = extended ? look_up_with_extensions : look_up,
              .quantize = quantize,
              .dequantize = dequantize,
              .dequantize_sums = dequantize_sums,
          },
      .tiles = tiles == Tiles::kNone       ? TileKernels()
               : tiles == Tiles::kSoftware ? kSoftwareTiles
                                           : kHardwareTiles,
      .multiply_add_loop = multiply_add_loop,
  };
}

}  // namespace swath::kernels::SWATH_TARGET
