// Ways to pick elements out of a dense tensor that several families share.
#pragma once

#include <span>
#include <vector>

#include "ir/elements.h"
#include "ir/view.h"
#include "swath/tensor.h"

namespace swath::reference {

// A tensor seen as [outer, size, inner], with one of its axes in the middle.
struct AroundAxis {
  AroundAxis(std::span<const int64_t> shape, int axis)
      : outer(checked_product(shape.first(axis))),
        size(shape[axis]),
        inner(checked_product(shape.subspan(axis + 1))) {}

  int64_t outer;
  int64_t size;
  int64_t inner;
};

// Position i of `axis` in the result is a copy of position `sources[i]` in `data`.
Tensor take(const Tensor& data, int axis, std::span<const int64_t> sources);

// The elements of `tensor`, cast to `Wide` and broadcast to `shape`.
template <typename Wide>
std::vector<Wide> widen_to(const Tensor& tensor, const Shape& shape) {
  if (tensor.shape() == shape) return ir::widen<Wide>(tensor);
  return ir::View(tensor.shape()).broadcast_to(shape).read(ir::widen<Wide>(tensor));
}

}  // namespace swath::reference
