#include "lower/tiles/conv.h"

#include <cmath>
#include <cstring>

#include "base/format.h"
#include "lower/conv/direct.h"
#include "lower/cost_model.h"
#include "lower/tiles/split_product.h"

namespace swath::lower {
namespace {

using kernels::Byte;
using kernels::kChunkFloats;

// Undoes the splitting of one element. Infinity and NaN are all in the first piece.
float joined(const View& split, const Index& index) {
  const int64_t channel = index[split.layout.rank - 1] % kChunkFloats;
  const Byte* const first =
      split.as<Byte>() + (split.layout.offset_of(index) - channel) * 2 * split.layout.pieces +
      channel % kernels::kTileSide * kernels::kWordBytes + channel / kernels::kTileSide * 2;
  double sum = 0;
  for (int piece = 0; piece < split.layout.pieces && std::isfinite(sum); ++piece) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, first + piece * kernels::kLineBytes, sizeof(bits));
    sum += std::bit_cast<float>(std::uint32_t{bits} << 16);
  }
  return static_cast<float>(sum);
}

class SplitConv final : public ConvAlgorithm {
 public:
  SplitConv(const Target& target, const Geometry& geometry, const TileWeights& weights,
            const Filters& plain)
      : target_(target),
        product_(target, geometry),
        weights_(weights),
        plain_(make_direct(target, geometry, plain, ConvMethod::kDirect)) {}

  std::string name() const override {
    return formatted("tiles x{}", kernels::piece_pairs(product_.pieces()).size());
  }
  int64_t grain(int axis) const override { return product_.grain(axis); }
  Box footprint(const Box& box) const override { return product_.geometry().footprint(box); }
  Work work(const Box& box) const override { return product_.work(box); }

  int pieces_read() const override { return product_.has_whole_chunks() ? product_.pieces() : 0; }
  bool can_write_pieces() const override {
    return product_.geometry().filters() % kChunkFloats == 0;
  }

  void reserve(const Box& box, Scratch& scratch) const override {
    product_.take_memory(box, scratch);
    Box part = box;
    for (int axis = 0; axis < box.rank(); ++axis) part[axis] = {0, grain(axis)};
    part = part.intersect(Box(product_.geometry().output));
    scratch.take<float>(product_.geometry().reach(part).size());
    scratch.take<float>(part.size());
    plain_->reserve(part, scratch);
  }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    const SplitProduct::Memory memory = product_.take_memory(box, scratch);
    product_.run(
        box, operands, memory, [&](int64_t output) { return weights_.from(output); },
        [&](const Box& part) { redo(part, operands, scratch); });
  }

 private:
  void redo(const Box& part, const ConvOperands& given, Scratch scratch) const {
    ConvOperands operands = given;
    if (given.data.layout.pieces > 0) {
      const Box read = footprint(part);
      operands.data = {scratch.take<float>(read.size()).data(), Layout::holding(read)};
      read.for_each_index(
          [&](const Index& index) { *operands.data.at(index) = joined(given.data, index); });
    }
    const int pieces = given.output.layout.pieces;
    if (pieces > 0)
      operands.output = {scratch.take<float>(part.size()).data(), Layout::holding(part)};
    plain_->run(part, operands, scratch);
    if (pieces == 0) return;
    target_.kernels.tiles.split(
        {.input = operands.output.floats(),
         .rows = 1,
         .channels = part.size(),
         .pieces = pieces,
         .output =
             given.output.as<Byte>() + given.output.layout.offset_of(part.corner()) * 2 * pieces});
  }

  const Target& target_;
  SplitProduct product_;
  const TileWeights& weights_;
  std::unique_ptr<ConvAlgorithm> plain_;
};

class ByteTileConv final : public ConvAlgorithm {
 public:
  ByteTileConv(const Target& target, const Geometry& geometry, const TileWeights& weights,
               const WordFilters& words)
      : target_(target),
        rows_(target, geometry, TileRows::Elements::kBytes),
        weights_(weights),
        words_(words) {}

  std::string name() const override { return "integer tiles"; }
  int64_t grain(int axis) const override { return rows_.grain(axis); }
  Box footprint(const Box& box) const override { return rows_.geometry().footprint(box); }
  Work work(const Box& box) const override { return rows_.work(box); }

  void reserve(const Box& box, Scratch& scratch) const override {
    words_.take_bias(scratch);
    rows_.take(box, scratch);
  }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    // Tiles multiply the inputs as they are, without the offset that the bias otherwise allows for.
    const std::int32_t* const bias = words_.bias_for(
        operands.zero_point + words_.product().input_offset, words_.take_bias(scratch));
    rows_.for_each_product(
        box, operands, rows_.take(box, scratch), [&](kernels::TileProduct product, Range outputs) {
          const kernels::WordDotArgs shared =
              words_.args_for({outputs, outputs.begin / rows_.geometry().filters()}, bias);
          product.weights = weights_.from(outputs.begin);
          product.output =
              operands.output.as<Byte>() + outputs.begin * shared.finish->output_bytes();
          target_.kernels.tiles.byte_dot({product, shared.first_column, bias, shared.finish});
        });
  }

 private:
  const Target& target_;
  TileRows rows_;
  const TileWeights& weights_;
  const WordFilters& words_;
};

}  // namespace

bool are_tiles_quicker(const Target& target, const Geometry& geometry, TileRows::Elements elements,
                       double cycles) {
  if (!target.kernels.tiles || target.streams || geometry.taps().size() == 0) return false;
  if (const auto forced = target.forced.conv_method) return forced == ConvMethod::kTiles;
  return CostModel(target.caches)
             .cycles(TileRows(target, geometry, elements).work(Box(geometry.output))) < cycles;
}

std::unique_ptr<ConvAlgorithm> make_split_conv(const Target& target, const Geometry& geometry,
                                               const TileWeights& weights, const Filters& plain) {
  return std::make_unique<SplitConv>(target, geometry, weights, plain);
}

std::unique_ptr<ConvAlgorithm> make_byte_tile_conv(const Target& target, const Geometry& geometry,
                                                   const TileWeights& weights,
                                                   const WordFilters& words) {
  return std::make_unique<ByteTileConv>(target, geometry, weights, words);
}

}  // namespace swath::lower
