// Convolution by Winograd's algorithm, which trades products for sums, in floats or in integers.
//
// A block of tiles is transformed, multiplied by each strip of filters point by point, and
// transformed back strip by strip. The grid of tiles starts at output zero, whatever the box.
#pragma once

#include "lower/conv/algorithm.h"
#include "lower/conv/winograd_tiles.h"

namespace swath::lower {

// What a box would take, before any filter has been transformed.
Work winograd_work(const Target& target, const Geometry& geometry, const WinogradScheme& scheme,
                   const Filters& plain, const Box& box);

class WinogradAlgorithm : public ConvAlgorithm {
 public:
  // The scheme and the filters must outlive this.
  WinogradAlgorithm(const Target& target, Geometry geometry, const WinogradFilters& filters,
                    const Filters& plain)
      : target_(target),
        geometry_(std::move(geometry)),
        scheme_(filters.scheme),
        tiles_(geometry_, scheme_),
        filters_(filters.transformed),
        plain_(plain) {}

  std::string name() const override;
  int64_t grain(int axis) const override;
  Box footprint(const Box& box) const override { return geometry_.footprint(box); }
  Work work(const Box& box) const override {
    return winograd_work(target_, geometry_, scheme_, plain_, box);
  }
  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }
  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override;

 protected:
  // Planes of [tile][word], one for each slot or point.
  struct Planes {
    std::span<float> values;
    int64_t tile_stride = 0;
    int64_t plane_stride = 0;
  };

  struct Memory {
    Range channels;  // Of the input.
    Planes inputs;
    Planes sums;
    std::span<TileRow> runs;
    std::span<int64_t> tile_offsets;
    std::span<int64_t> depth_offsets;
    std::span<int64_t> plane_offsets;  // By piece and product.
  };

  struct Call {
    const Box& box;
    const ConvOperands& operands;
    const Memory& memory;
    Scratch rest;
  };

  // For pairs, the input's offsets count bytes.
  virtual void dot(const kernels::DotArgs& args) const = 0;
  virtual void transform_output(const Call& call, const TileRow& row, int64_t first_tile,
                                Range strip) const = 0;

  kernels::WinogradOutputArgs output_args(const Call& call, const TileRow& row, int64_t first_tile,
                                          Range strip) const;

  const Target& target() const { return target_; }
  const Geometry& geometry() const { return geometry_; }
  const WinogradScheme& scheme() const { return scheme_; }
  const WinogradTiles& tiles() const { return tiles_; }

 private:
  Memory take(const Box& box, Scratch& scratch) const;
  void list_offsets(const Memory& memory) const;
  // The outputs that are transformed back together: a panel, or as many groups as fit in one.
  Range strip_at(int64_t output) const;
  // Returns the number of tiles.
  int64_t transform_inputs(const Call& call, std::span<const TileRow> block) const;
  void multiply(const Call& call, int64_t tiles, Range strip) const;

  const Target& target_;
  Geometry geometry_;
  const WinogradScheme& scheme_;
  WinogradTiles tiles_;
  const Filters& filters_;
  const Filters& plain_;
};

}  // namespace swath::lower
