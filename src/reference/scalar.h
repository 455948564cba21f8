// The definition of each Function, on one element of each wide type.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/ops/pointwise.h"
#include "reference/indexing.h"

namespace swath::reference {

// Functions of one operand ignore `y`. Truth is 1 and falsehood 0. Those of three are left to the
// caller.
double apply(const ir::Pointwise& op, double x, double y);

// Integers wrap around, and dividing by zero throws an Error of kind kBadArgument.
std::int64_t apply(const ir::Pointwise& op, std::int64_t x, std::int64_t y);
std::uint64_t apply(const ir::Pointwise& op, std::uint64_t x, std::uint64_t y);

// Applies `op` in place to `values`, which have the shape `shape`. If it takes a second operand,
// that is the first of `operands`.
template <typename Wide>
void apply_each(const ir::Pointwise& op, std::vector<Wide>& values,
                std::span<const Tensor> operands, const Shape& shape) {
  if (operand_count(op.function) == 1) {
    for (Wide& value : values) value = apply(op, value, Wide{});
  } else {
    const std::vector<Wide> second = widen_to<Wide>(operands.front(), shape);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = apply(op, values[i], second[i]);
  }
}

}  // namespace swath::reference
