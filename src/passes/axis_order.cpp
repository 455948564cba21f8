#include "passes/axis_order.h"
#include "base/overloaded.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace swath::passes {
namespace {

using ir::Dim;

// whole / part, if that is provably exact. A product of symbolic sizes is not always factored, so
// the products of the axes that follow `part` are tried as well.
std::optional<Dim> exact_quotient(const Dim& whole, const Dim& part,
                                  std::span<const Dim> following) {
  if (whole == part) return 1;
  Dim quotient = 1;
  for (const Dim& size : following) {
    quotient = quotient * size;
    if (quotient * part == whole) return quotient;
  }
  quotient = floor_div(whole, part);
  if (quotient * part == whole) return quotient;
  return std::nullopt;
}

// Walks along a shape, which holds what is left of each axis.
class Cursor {
 public:
  explicit Cursor(ir::Dims shape) : left_(std::move(shape)) { skip_used_axes(); }

  bool done() const { return axis_ == std::ssize(left_); }
  int axis() const { return axis_; }
  const Dim& left() const { return left_[axis_]; }
  std::span<const Dim> following() const { return std::span(left_).subspan(axis_ + 1); }

  void leave(Dim rest) {
    left_[axis_] = std::move(rest);
    skip_used_axes();
  }

 private:
  void skip_used_axes() {
    while (!done() && left() == 1) ++axis_;
  }

  ir::Dims left_;
  int axis_ = 0;
};

}  // namespace

Order identity_order(int rank) {
  Order order(rank);
  std::ranges::iota(order, 0);
  return order;
}

Order channels_last_order(int rank) {
  Order order = identity_order(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Order inverse(const Order& order) {
  Order result(order.size());
  for (int position = 0; position < std::ssize(order); ++position) {
    result[order[position]] = position;
  }
  return result;
}

std::optional<std::vector<Piece>> cut_into_pieces(const ir::Dims& from, const ir::Dims& to) {
  if (ir::product(from) == 0 || ir::product(to) == 0) return std::nullopt;
  std::vector<Piece> pieces;
  Cursor source(from);
  Cursor target(to);
  // Makes a piece of all that is left of `inner`'s axis, if it divides `outer`'s.
  const auto cut = [&](Cursor& inner, Cursor& outer) {
    const auto rest = exact_quotient(outer.left(), inner.left(), inner.following());
    if (!rest) return false;
    pieces.push_back({inner.left(), source.axis(), target.axis()});
    inner.leave(1);
    outer.leave(*rest);
    return true;
  };
  while (!source.done() && !target.done()) {
    if (!cut(source, target) && !cut(target, source)) return std::nullopt;
  }
  if (!source.done() || !target.done() || std::ssize(pieces) > kMaxRank) return std::nullopt;
  return pieces;
}

ir::Dims sizes_of(const std::vector<Piece>& pieces) {
  ir::Dims sizes;
  for (const Piece& piece : pieces) sizes.push_back(piece.size);
  return sizes;
}

Order moved_first(int rank, int axis) {
  Order order = identity_order(rank);
  std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + 1);
  return order;
}

std::optional<ir::Op> in_order(ir::Op op, const Order& order) {
  const Order position = inverse(order);
  const auto move_axis = [&](int& axis) { axis = position[axis]; };
  const auto move_axes = [&](std::vector<int>& axes) {
    std::ranges::for_each(axes, move_axis);
    std::ranges::sort(axes);
  };
  const auto move_entries = [&](auto& entries) { entries = permute(entries, order); };

  bool possible = true;
  std::visit(Overloaded{[](ir::Pointwise&) {}, [](ir::Cast&) {}, [](ir::Quantize&) {},
                        [](ir::Dequantize&) {}, [](ir::Lookup&) {}, [](ir::Combine&) {},
                        [&](ir::Concat& concat) { move_axis(concat.axis); },
                        [&](ir::Softmax& softmax) { move_axis(softmax.axis); },
                        [&](ir::Reduce& reduce) { move_axes(reduce.axes); },
                        [&](ir::Normalize& normalize) { move_axes(normalize.axes); },
                        [&](ir::Slice& slice) { move_entries(slice.axes); },
                        [&](ir::Pad& pad) { move_entries(pad.axes); },
                        [&](ir::Resize& resize) {
                          move_entries(resize.axes);
                          possible = resize.arithmetic == ir::Resize::Arithmetic::kOnnx;
                        },
                        [&](ir::Broadcast& broadcast) { move_entries(broadcast.shape); },
                        [&](auto&) { possible = false; }},
             op);
  if (!possible) return std::nullopt;
  return op;
}

}  // namespace swath::passes
