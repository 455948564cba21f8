// Where each element of a transposed, sliced or broadcast tensor lies in the dense original.
//
// It defines those operations for the builder's folding and for the reference interpreter. The
// operations must have passed `infer`, and every Dim in them must be a number.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/ops/moving.h"

namespace swath::ir {

class View {
 public:
  // All of a dense tensor, in order.
  explicit View(const Shape& shape);

  View transposed(const Transpose& op) const;
  View sliced(const Slice& op) const;
  View broadcast_to(const Shape& shape) const;

  int64_t size() const;

  // Calls `visit` with the offset of each element, in row-major order.
  template <typename Visit>
  void for_each(Visit&& visit) const {
    if (axes_.empty()) return visit(start_);
    if (size() > 0) walk(0, start_, visit);  // Beside an empty axis, the others may be vast.
  }

  // The elements of `dense` that the view shows.
  template <typename T>
  std::vector<T> read(const std::vector<T>& dense) const {
    std::vector<T> elements;
    elements.reserve(size());
    for_each([&](int64_t offset) { elements.push_back(dense[offset]); });
    return elements;
  }

 private:
  struct Axis {
    int64_t size = 0;
    int64_t stride = 0;
  };

  template <typename Visit>
  void walk(std::size_t axis, int64_t start, Visit& visit) const {
    const auto [size, stride] = axes_[axis];
    if (axis + 1 == axes_.size()) {
      for (int64_t i = 0; i < size; ++i) visit(start + i * stride);
    } else {
      for (int64_t i = 0; i < size; ++i) walk(axis + 1, start + i * stride, visit);
    }
  }

  std::vector<Axis> axes_;
  int64_t start_ = 0;
};

}  // namespace swath::ir
