// Runs an operation on small integer tensors while their elements are still symbolic. Exporters
// spell "the batch size, then -1" as a chain of such operations, and this turns it back into Dims.
#pragma once

#include <optional>
#include <span>

#include "ir/op.h"

namespace swath::ir {

// Holds a begin and an end for every axis several times over, and is still cheap to read at once.
inline constexpr int64_t kMaxFoldedElements = 64;

// The shape of `type`, if it is that of an integer tensor small enough to fold.
std::optional<Shape> foldable_shape(const Type& type);

// The elements of the result, unless Dims cannot express them. The operation has passed `infer`,
// which gave it the shape `shape`.
std::optional<Dims> fold_dims(const Op& op, std::span<const DimTensor> inputs, const Shape& shape);

}  // namespace swath::ir
