// Drives the depthwise kernel over a box, row by row, for convolutions and pools alike.
#pragma once

#include "lower/geometry.h"

namespace swath::lower {

class SlidingRows {
 public:
  using Args = kernels::DepthwiseArgs;

  SlidingRows(const Target& target, Geometry geometry)
      : target_(target), geometry_(std::move(geometry)), tap_rows_(geometry_.taps().pixels()) {}

  const Geometry& geometry() const { return geometry_; }
  int64_t grain(int axis) const { return axis == geometry_.channel_axis() ? target_.lanes() : 1; }
  Work work(const Box& box) const;

  std::span<Args::Row> take(Scratch& scratch) const {
    return scratch.take<Args::Row>(tap_rows_.size());
  }

  // Fills in where each row of `box` reads and writes, and lets `complete(args, first_element)` say
  // what it computes.
  template <typename Complete>
  void run(const Box& box, const View& input, const View& output, std::span<Args::Row> rows,
           const Complete& complete) const {
    const int64_t blocks = channel_blocks(box);
    for (int64_t index = 0; index < blocks; ++index) {
      const Range channels = box.channels().part(index, blocks, 2 * target_.lanes());
      const Box block = box.with(geometry_.channel_axis(), channels);
      Args args = row_args(block, input, output);
      block.pixels().pixels().for_each_index([&](Index position) {
        position[geometry_.column_axis()] = block[geometry_.column_axis()].begin;
        position[geometry_.channel_axis()] = channels.begin;
        args.rows = list_rows(position, input.layout, rows);
        args.output = output.at(position);
        complete(args, position);
        target_.kernels.depthwise(args);
      });
    }
  }

 private:
  // Going through the channels in blocks keeps the rows under a window in the L1 cache.
  int64_t channel_blocks(const Box& box) const;

  // What all rows have in common.
  Args row_args(const Box& box, const View& input, const View& output) const;

  // The input rows under the window of the output at `position`.
  std::span<Args::Row> list_rows(const Index& position, const Layout& input,
                                 std::span<Args::Row> rows) const;

  const Target& target_;
  Geometry geometry_;
  Box tap_rows_;  // The window without its last axis.
};

}  // namespace swath::lower
