// What each family of operations defines. interpreter.cpp chooses among these.
//
// The inputs have passed `ir::infer`, which gave the result the shape `shape`. That is never empty.
#pragma once

#include <span>

#include "ir/op.h"
#include "swath/tensor.h"

namespace swath::reference {

using Tensors = std::span<const Tensor>;

Tensor compute(const ir::Conv& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Pool& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Recur& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::MatMul& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Pointwise& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Cast& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Reduce& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Softmax& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Normalize& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Resize& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Reshape& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Transpose& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Slice& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Broadcast& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Concat& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Pad& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Gather& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::DimTensor& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Find& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Quantize& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Dequantize& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Lookup& op, Tensors inputs, const Shape& shape);
Tensor compute(const ir::Combine& op, Tensors inputs, const Shape& shape);

inline Tensor compute(const ir::Native& op, Tensors inputs, const Shape& /*shape*/) {
  return (*op.compute)(inputs);
}

}  // namespace swath::reference
