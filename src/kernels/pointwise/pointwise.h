// Activations and arithmetic on single elements.
#pragma once

#include "base/arithmetic.h"
#include "base/function.h"

namespace swath::kernels {

// Whether the pointwise kernel computes `function`.
constexpr bool has_kernel(Function function) {
  if (operand_count(function) == 1) return function <= Function::kGelu;
  if (function == Function::kMultiplyAdd) return true;
  return function <= Function::kPrelu && function != Function::kPower;
}

// output[row][column] = function(x[row][column], ...). The output may be x itself.
struct PointwiseArgs {
  struct Operand {
    const float* data = nullptr;
    int64_t row_stride = 0;
    bool repeats = false;  // Whether one element stands for its whole row.
  };

  Function function = Function::kAdd;
  float alpha = 0;
  float beta = 0;

  int64_t rows = 0;
  int64_t columns = 0;
  Operand x;
  Operand y;  // For a function of two operands or more. At most one of x and y repeats.
  Operand z;  // For a function of three. It repeats where y does.
  float* output = nullptr;
  int64_t output_stride = 0;
};

// One row of bools from comparing x with y, or of floats that are x where the condition holds and y
// elsewhere.
struct ChoiceArgs {
  template <typename T>
  struct Operand {
    const T* data = nullptr;
    bool repeats = false;  // Whether one element stands for the row.
  };

  Function function = Function::kSelect;  // Or kEqual, kLess or kLessOrEqual.
  int64_t count = 0;
  Operand<std::uint8_t> condition;
  Operand<float> x;
  Operand<float> y;
  void* output = nullptr;
};

}  // namespace swath::kernels
