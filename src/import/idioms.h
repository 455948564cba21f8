// What the operators of every format have in common, mostly by way of numpy.

#pragma once

#include <set>
#include <string>

#include "import/operand.h"

namespace swath::import {

// A negative axis counts from the end.
int resolve_axis(int64_t axis, int rank);
// Throws unless the list called `name` has `expected` entries.
void expect_length(std::string_view name, std::size_t length, std::size_t expected);
// Reports all of them at once, so that one attempt shows all that stands in the way.
void expect_none_missing(const std::set<std::string>& operators);

// No axis is this long. Exporters write "to the end" as a number near the limits of int64.
inline constexpr int64_t kPastAnyAxis = int64_t{1} << 48;
// [start:end:step] of an axis.
ir::Slice::Axis slice_axis(const ir::Dim& size, const ir::Dim& start, const ir::Dim& end,
                           int64_t step);
std::vector<Operand> split(const Operand& x, int axis, const ir::Dims& parts);
Operand tiled(Operand x, const ir::Dims& repeats);
// Swaps the last two axes.
Operand transposed_if(bool transposes, const Operand& x);

Operand gelu_by_tanh(const Operand& x);
// With the sign of x, or of y.
Operand truncated_remainder(const Operand& x, const Operand& y);
Operand floored_remainder(const Operand& x, const Operand& y);

// x / (alpha * squares + bias)^beta
Operand normalized_response(const Operand& x, const Operand& squares, double alpha, double bias,
                            double beta);

}  // namespace swath::import
