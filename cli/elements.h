// The elements of a tensor as doubles, so that the rest of the command ignores their type.
#pragma once

#include <cstdint>
#include <functional>

#include "swath/model.h"
#include "swath/tensor.h"

namespace swath::cli {

bool is_float(DType dtype);

// The element at `index`, in row-major order.
double element_at(const Tensor& tensor, int64_t index);

// Calls `value` for each index in turn. The results must be in the range of `dtype`.
Tensor generate(DType dtype, const Shape& shape, const std::function<double(int64_t)>& value);

// The nearest value of the integer type `dtype`.
double quantized(double real, DType dtype, const Scale& by);

// As float32 if `info` has a scale.
Tensor dequantized(const Tensor& tensor, const TensorInfo& info);

}  // namespace swath::cli
