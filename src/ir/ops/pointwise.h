// Operations that compute each element from the elements at the same position.
#pragma once

#include "base/function.h"
#include "ir/type.h"

namespace swath::ir {

// Inputs have equal ranks, and axes of size one are broadcast.
struct Pointwise {
  Function function = Function::kAdd;
  double alpha = 0;
  double beta = 0;

  bool operator==(const Pointwise&) const = default;
};

// These give bool. Every other function gives the type of its last operand.
constexpr bool is_comparison(Function function) {
  return function == Function::kEqual || function == Function::kLess ||
         function == Function::kLessOrEqual;
}

struct Cast {
  DType to = DType::kFloat32;

  bool operator==(const Cast&) const = default;
};

}  // namespace swath::ir
