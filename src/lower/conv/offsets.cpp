#include "lower/conv/offsets.h"

namespace swath::lower {
namespace {

// Lists `layout.offset_of(index) - layout.offset + first` for each index of `box`, each followed by
// the next `run - 1` offsets at `run_stride`.
void list_offsets(const Box& box, const Index& strides, int64_t first, int64_t run,
                  int64_t run_stride, int64_t* offsets) {
  const Layout layout{.rank = box.rank(), .strides = strides, .offset = first};
  box.for_each_index([&](const Index& index) {
    int64_t offset = layout.offset_of(index);
    for (int64_t i = 0; i < run; ++i, offset += run_stride) *offsets++ = offset;
  });
}

}  // namespace

void list_pixels(const Geometry& geometry, const Box& box, const Layout& data,
                 std::span<int64_t> offsets) {
  Index strides = data.strides;
  int64_t first = data.offset;
  for (int axis = 1; axis < geometry.channel_axis(); ++axis) {
    strides[axis] *= geometry.along(axis).stride;
    first -= geometry.along(axis).pad_begin * data.strides[axis];
  }
  const int last = geometry.column_axis();
  list_offsets(box.pixels().pixels(), strides, first + box[last].begin * strides[last],
               box[last].size(), strides[last], offsets.data());
}

void list_runs(const Geometry& geometry, const Box& taps, const Layout& data, int64_t count,
               int64_t stride, std::span<int64_t> offsets) {
  Index strides = data.strides;
  for (int axis = 1; axis < geometry.channel_axis(); ++axis) {
    strides[axis] *= geometry.along(axis).dilation;
  }
  list_offsets(taps, strides, 0, count, stride, offsets.data());
}

}  // namespace swath::lower
