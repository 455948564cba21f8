// Drives the depthwise kernel over a box, row by row, for convolutions and pools alike.
#pragma once

#include "lower/geometry.h"

namespace swath::lower {

class SlidingRows {
 public:
  using Args = kernels::DepthwiseArgs;

  SlidingRows(const Target& target, Geometry geometry)
      : target_(target), geometry_(std::move(geometry)) {}

  const Geometry& geometry() const { return geometry_; }
  int64_t grain(int axis) const { return axis == geometry_.channel_axis() ? target_.lanes() : 1; }
  Work work(const Box& box) const;

  std::span<Args::Row> take(Scratch& scratch) const {
    return scratch.take<Args::Row>(geometry_.taps().pixels().size());
  }

  // Fills in where each row of `box` reads and writes, and lets `complete(args, first_element)` say
  // what it computes.
  template <typename Complete>
  void run(const Box& box, const View& input, const View& output, std::span<Args::Row> rows,
           const Complete& complete) const {
    Args args = row_args(box, input, output);
    const Index corner = box.corner();
    box.pixels().pixels().for_each_index([&](Index position) {
      position[geometry_.column_axis()] = corner[geometry_.column_axis()];
      position[geometry_.channel_axis()] = corner[geometry_.channel_axis()];
      args.rows = list_rows(position, input.layout, rows);
      args.output = output.at(position);
      complete(args, position);
      target_.kernels.depthwise(args);
    });
  }

 private:
  // What all rows have in common.
  Args row_args(const Box& box, const View& input, const View& output) const;

  // The input rows under the window of the output at `position`.
  std::span<Args::Row> list_rows(const Index& position, const Layout& input,
                                 std::span<Args::Row> rows) const;

  const Target& target_;
  Geometry geometry_;
};

}  // namespace swath::lower
