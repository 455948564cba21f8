// Permutations of axes, and the ways in which two shapes of one tensor line up.
#pragma once

#include <optional>
#include <vector>

#include "ir/dim.h"
#include "ir/op.h"

namespace swath::passes {

// Position i holds axis `order[i]`, as in ir::Transpose.
using Order = std::vector<int>;

Order identity_order(int rank);

// Puts axis 1 after the others.
Order channels_last_order(int rank);

Order moved_first(int rank, int axis);
Order inverse(const Order& order);

// The operation that does to inputs stored in `order` what `op` does to plain ones, if any.
std::optional<ir::Op> in_order(ir::Op op, const Order& order);

template <typename T>
std::vector<T> permute(const std::vector<T>& items, const Order& order) {
  std::vector<T> result;
  result.reserve(order.size());
  for (const int axis : order) result.push_back(items[axis]);
  return result;
}

// A reshape cuts axes into pieces, and joins neighbouring pieces into other axes.
struct Piece {
  ir::Dim size;
  int from = 0;  // The axis that it is cut from,
  int to = 0;    // and the one that it becomes part of.
};

// The pieces in row-major order. Axes of size one have none. There is no result if the shapes do
// not provably line up, as [2, 3] and [3, 2] do not, or if a tensor cannot have so many axes.
std::optional<std::vector<Piece>> cut_into_pieces(const ir::Dims& from, const ir::Dims& to);

ir::Dims sizes_of(const std::vector<Piece>& pieces);

}  // namespace swath::passes
