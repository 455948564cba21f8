// Where a tensor's elements lie in memory. Slices, transposes, broadcasts and most reshapes only
// change a layout, and so cost nothing at run time.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "runtime/box.h"

namespace swath::runtime {

// Element `index` is at offset + sum of index[axis] * strides[axis], counted in elements.
// An axis of size one has stride zero, so any index along it is valid and broadcasting is implicit.
struct Layout {
  int rank = 0;
  // Unless this is zero, each float is stored as so many bfloat16 pieces, in the chunks that
  // kernels/tiles/tiles.h describes. Only stages that have asked for that see it.
  int pieces = 0;
  Index sizes{};
  Index strides{};
  int64_t offset = 0;

  // Row-major, with no gaps.
  static Layout dense(std::span<const int64_t> shape);

  // Holds just `box`, in row-major order, under the indices that it has in the whole tensor.
  static Layout holding(const Box& box);

  std::span<const int64_t> shape() const { return {sizes.data(), static_cast<std::size_t>(rank)}; }
  int64_t channel_stride() const { return strides[rank - 1]; }

  int64_t offset_of(const Index& index) const {
    int64_t result = offset;
    for (int axis = 0; axis < rank; ++axis) result += index[axis] * strides[axis];
    return result;
  }

  // The least range of offsets that holds the elements of `box`.
  Range extent(const Box& box) const;

  bool is_dense() const;

  // Whether a vector can be loaded along the last axis.
  bool has_adjacent_channels() const {
    return rank == 0 || sizes[rank - 1] == 1 || channel_stride() == 1;
  }

  Layout sliced(int axis, int64_t start, int64_t size, int64_t step = 1) const;
  Layout transposed(std::span<const int> order) const;
  Layout broadcast_to(std::span<const int64_t> new_shape) const;

  // Nothing if axes that must merge are not evenly spaced.
  std::optional<Layout> reshaped(std::span<const int64_t> new_shape) const;

  bool operator==(const Layout&) const = default;
};

// A layout over memory. A window of a larger tensor has a negative offset.
struct View {
  void* data = nullptr;
  Layout layout;

  template <typename T>
  T* as() const {
    return static_cast<T*>(data);
  }
  float* floats() const { return as<float>(); }
  float* at(const Index& index) const { return floats() + layout.offset_of(index); }
};

}  // namespace swath::runtime
