#include "runtime/layout.h"

#include <algorithm>

namespace swath::runtime {

Layout Layout::dense(std::span<const int64_t> shape) { return holding(Box(shape)); }

Layout Layout::holding(const Box& box) {
  Layout layout{.rank = box.rank()};
  int64_t stride = 1;
  for (int axis = box.rank() - 1; axis >= 0; --axis) {
    layout.sizes[axis] = box[axis].size();
    layout.strides[axis] = box[axis].size() == 1 ? 0 : stride;
    stride *= box[axis].size();
  }
  layout.offset = -layout.offset_of(box.corner());
  return layout;
}

Range Layout::extent(const Box& box) const {
  if (box.size() == 0) return {};
  Range result{offset, offset + 1};
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t first = box[axis].begin * strides[axis];
    const int64_t last = (box[axis].end - 1) * strides[axis];
    result.begin += std::min(first, last);
    result.end += std::max(first, last);
  }
  return result;
}

bool Layout::is_dense() const { return strides == dense(shape()).strides; }

Layout Layout::sliced(int axis, int64_t start, int64_t size, int64_t step) const {
  Layout result = *this;
  result.offset += start * strides[axis];
  result.sizes[axis] = size;
  result.strides[axis] = size <= 1 ? 0 : strides[axis] * step;
  return result;
}

Layout Layout::transposed(std::span<const int> order) const {
  Layout result = *this;
  for (int axis = 0; axis < rank; ++axis) {
    result.sizes[axis] = sizes[order[axis]];
    result.strides[axis] = strides[order[axis]];
  }
  return result;
}

Layout Layout::broadcast_to(std::span<const int64_t> new_shape) const {
  Layout result = *this;
  std::ranges::copy(new_shape, result.sizes.begin());
  return result;
}

std::optional<Layout> Layout::reshaped(std::span<const int64_t> new_shape) const {
  Layout result = dense(new_shape);
  result.offset = offset;
  if (Box(new_shape).size() == 0) return result;

  // From the last axis back, deal the new axes out of a run of evenly spaced elements, and lengthen
  // the run by an old axis whenever the next new one does not divide it.
  int old_axis = rank - 1;
  int64_t run_size = 1;
  int64_t run_stride = 0;
  for (int axis = result.rank - 1; axis >= 0; --axis) {
    const int64_t size = new_shape[axis];
    if (size == 1) continue;
    for (; run_size % size != 0; --old_axis) {
      if (sizes[old_axis] == 1) continue;
      if (run_size == 1) run_stride = strides[old_axis];
      if (strides[old_axis] != run_size * run_stride) return std::nullopt;
      run_size *= sizes[old_axis];
    }
    result.strides[axis] = run_stride;
    run_size /= size;
    run_stride *= size;
  }
  return result;
}

}  // namespace swath::runtime
