// The small patterns that several rules look for.
#pragma once

#include <optional>

#include "passes/rewriter.h"

namespace swath::passes {

bool is_commutative(Function function);

// The node that computes `value`, if it applies `function`.
std::optional<Match<ir::Pointwise>> match_function(const Rewriter& graph, Value value,
                                                   Function function);

// function(x, constant), where the constant is small and of float32, and x has the result's shape.
struct WithConstant {
  Function function;
  Value x;
  Value constant;
  Tensor elements;
};

// The constant may come first if the function commutes.
std::optional<WithConstant> match_with_constant(const Rewriter& graph, Value value);

// function(x, number): the same, for a constant whose elements are all equal.
struct WithNumber {
  Value x;
  double number;
};

std::optional<WithNumber> match_with_number(const Rewriter& graph, Value value, Function function);

// Whether `axis` reads no padding, whatever the size of its input.
bool is_unpadded(const ir::WindowAxis& axis);

// The one axis of `shape` that `slice` does not keep whole, if there is just one.
std::optional<int> sliced_axis(const ir::Slice& slice, const ir::Dims& shape);

// The elements of a Constant node of any size, for what has one for each channel.
std::optional<Tensor> constant_elements(const Rewriter& graph, Value value);
// The element of a constant that has only one.
std::optional<double> sole_number(const Rewriter& graph, Value value);
bool is_all_zeros(const Rewriter& graph, Value value);

}  // namespace swath::passes
