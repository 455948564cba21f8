// Multiplies floats on tiles, and says which results must be computed again without them.
#pragma once

#include <bit>

#include "lower/tiles/rows.h"
#include "lower/tiles/weights.h"

namespace swath::lower {

class SplitProduct : public TileRows {
 public:
  struct Memory {
    TileRows::Memory rows;
    std::span<bool> suspects;
  };

  SplitProduct(const Target& target, Geometry geometry)
      : TileRows(target, std::move(geometry), Elements::kFloats), kernels_(target.kernels.tiles) {}

  Memory take_memory(const Box& box, Scratch& scratch) const {
    return {take(box, scratch),
            scratch.take<bool>(box.pixels().size() *
                               ceil_div(box.channels().size(), kernels::kBlockColumns))};
  }

  // `weights_from(output)` gives the weights from that channel on. `redo(part)` gets each grain of
  // a pixel's channels that has a sum that is not finite, which no box can change.
  template <typename WeightsFrom, typename Redo>
  void run(const Box& box, const ConvOperands& operands, const Memory& memory,
           const WeightsFrom& weights_from, const Redo& redo) const {
    const int output_pieces = operands.output.layout.pieces;
    const int64_t output_bytes = output_pieces > 0 ? 2 * output_pieces : kFloatBytes;
    for_each_product(box, operands, memory.rows, [&](kernels::TileProduct product, Range outputs) {
      product.weights = weights_from(outputs.begin);
      product.output = operands.output.as<kernels::Byte>() + outputs.begin * output_bytes;
      const bool has_suspects =
          kernels_.dot({.product = product,
                        .bias = operands.bias ? operands.bias + outputs.begin : nullptr,
                        .finish = operands.finish(outputs.begin, 0),
                        .residual_offsets = memory.rows.residuals.data(),
                        .output_pieces = output_pieces,
                        .suspects = memory.suspects.data()});
      if (has_suspects) for_each_suspect(box, product.tiles, outputs, memory.suspects, redo);
    });
  }

 private:
  template <typename Visit>
  void for_each_suspect(const Box& box, std::span<const kernels::RowTile> tiles, Range outputs,
                        std::span<const bool> suspects, const Visit& visit) const {
    const int64_t step = grain(box.rank() - 1);
    const int64_t blocks = ceil_div(outputs.size(), kernels::kBlockColumns);
    const int64_t end = tiles.back().first_pixel + std::popcount(tiles.back().mask);
    for (int64_t pixel = tiles.front().first_pixel; pixel < end; ++pixel) {
      for (int64_t first = outputs.begin; first < outputs.end; first += step) {
        const Range channels = outputs.intersect({first, first + step});
        const std::span own =
            suspects.subspan(pixel * blocks + (first - outputs.begin) / kernels::kBlockColumns,
                             ceil_div(channels.size(), kernels::kBlockColumns));
        if (std::ranges::contains(own, true))
          visit(nth_pixel(box, pixel).with(box.rank() - 1, channels));
      }
    }
  }

  static Box nth_pixel(Box box, int64_t number) {
    for (int axis = box.rank() - 2; axis >= 0; --axis) {
      const int64_t position = box[axis].begin + number % box[axis].size();
      number /= box[axis].size();
      box[axis] = {position, position + 1};
    }
    return box;
  }

  const kernels::TileKernels& kernels_;
};

}  // namespace swath::lower
