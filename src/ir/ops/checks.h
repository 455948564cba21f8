// Checks that several families of operations share. Each throws an Error of kind kMalformed.
//
// Only numbers are ever found wrong. A symbolic size passes, and is checked when it is bound.
#pragma once

#include <cstddef>
#include <span>

#include "ir/type.h"

namespace swath::ir {

inline bool differ(const Dim& a, const Dim& b) { return a.is_number() && b.is_number() && a != b; }
inline bool is_negative(const Dim& dim) { return dim.is_number() && dim.number() < 0; }

// Whether `from` may be broadcast to `to`, which stays as it is.
bool can_broadcast(const Dims& from, const Dims& to);

// The sizes that both inputs are broadcast to, on their first `axis_count` axes.
Dims broadcast_axes(const Dims& a, const Dims& b, std::size_t axis_count);

void expect_input_count(std::span<const Type> inputs, std::size_t count);
const Type& sole_input(std::span<const Type> inputs);

void expect_float(const Type& type);
void expect_number(const Type& type);
void expect_bytes(const Type& type);
void expect_dtype(const Type& type, DType dtype);
void expect_same_dtype(const Type& a, const Type& b);
void expect_same_rank(const Dims& a, const Dims& b);
void expect_axis(int axis, const Type& type);

// For an attribute that has an entry for every axis of `type`.
void expect_entry_count(std::size_t count, const Type& type);

}  // namespace swath::ir
