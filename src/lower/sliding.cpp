#include "lower/sliding.h"

namespace swath::lower {

Work SlidingRows::work(const Box& box) const {
  const double vectors = target_.vectors_in(box);
  const auto taps = static_cast<double>(geometry_.taps().size() * geometry_.channels());
  return {.multiply_adds = vectors * taps,
          .moves = vectors * (1 + taps / 6),
          .calls = static_cast<double>(box.pixels().pixels().size()),
          .flops = geometry_.flops(box)};
}

int64_t SlidingRows::channel_blocks(const Box& box) const {
  // Narrower blocks lose more to setting up each row than they save.
  constexpr int64_t kFewestVectors = 4;
  const int axis = geometry_.column_axis();
  const int64_t pixels = box[axis].size() * (tap_rows_.size() * geometry_.along(axis).stride + 1);
  const int64_t vectors = target_.caches.level1 * 7 / 8 / (pixels * target_.lanes() * kFloatBytes);
  if (tap_rows_.size() == 1 || vectors < kFewestVectors) return 1;
  return ceil_div(box.channels().size(), vectors / 2 * 2 * target_.lanes());
}

SlidingRows::Args SlidingRows::row_args(const Box& box, const View& input,
                                        const View& output) const {
  const int axis = geometry_.column_axis();
  const ir::WindowAxis& window = geometry_.along(axis);
  return {.pixels = box[axis].size(),
          .channels = box.channels().size(),
          .input = input.floats(),
          .input_stride = input.layout.strides[axis],
          .first_column = window.footprint(box[axis]).begin,
          .valid = geometry_.footprint(box)[axis],
          .taps = window.taps,
          .stride = window.stride,
          .dilation = window.dilation,
          .output_stride = output.layout.strides[axis]};
}

std::span<SlidingRows::Args::Row> SlidingRows::list_rows(const Index& position, const Layout& input,
                                                         std::span<Args::Row> rows) const {
  const int column_axis = geometry_.column_axis();
  Box inside = tap_rows_;
  for (int axis = 1; axis < column_axis; ++axis) {
    inside[axis] = geometry_.along(axis).taps_inside(position[axis], {0, geometry_.input[axis]});
  }
  const int64_t image = input.offset + position[0] * input.strides[0] + position[column_axis + 1];
  std::size_t count = 0;
  inside.for_each_index([&](const Index& tap) {
    Args::Row row{image};
    for (int axis = 1; axis < column_axis; ++axis) {
      const ir::WindowAxis& window = geometry_.along(axis);
      row.input_offset += window.position(position[axis], tap[axis]) * input.strides[axis];
      row.first_tap = (row.first_tap + tap[axis]) * geometry_.along(axis + 1).taps;
    }
    rows[count++] = row;
  });
  return rows.first(count);
}

}  // namespace swath::lower
