// The operations that graphs are made of. Each is a plain value that says what is computed, and
// nothing about how. Importers expand a format's many operators into these few.
#pragma once

#include <span>
#include <string>
#include <variant>

#include "ir/ops/moving.h"
#include "ir/ops/native.h"
#include "ir/ops/pointwise.h"
#include "ir/ops/quantized.h"
#include "ir/ops/recurrent.h"
#include "ir/ops/reducing.h"
#include "ir/ops/resize.h"
#include "ir/ops/windowed.h"
#include "ir/type.h"

namespace swath::ir {

using Op = std::variant<Conv, Pool, Recur, MatMul, Pointwise, Cast, Reduce, Softmax, Normalize,
                        Resize, Reshape, Transpose, Slice, Broadcast, Concat, Pad, Gather,
                        DimTensor, Find, Quantize, Dequantize, Lookup, Combine, Native>;

// The type of the result. Throws an Error of kind kMalformed if the inputs are provably wrong for
// the operation; when all sizes are numbers, that is every way in which they can be wrong.
Type infer(const Op& op, std::span<const Type> inputs);

// The same operation with every Dim evaluated.
Op evaluate_dims(const Op& op, std::span<const int64_t> symbols);

// The name and attributes, as the text form shows them.
std::string to_string(const Op& op);

}  // namespace swath::ir
