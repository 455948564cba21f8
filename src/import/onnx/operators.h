// The table of supported operators.
//
// An operator is a function that expands a node into core operations. Each file in ops/ holds one
// family of them, and ends with its rows of the table.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "import/onnx/node.h"

namespace swath::import::onnx {

// Later opsets may change what an operator means.
inline constexpr int kNewestOpset = 29;

// In the node's order. Trailing ones that are not supported, or not asked for, are left off.
using Outputs = std::vector<Operand>;

struct Operator {
  std::string_view name;
  int first_opset;  // `expand` serves every version from here to the newest.
  Outputs (*expand)(Node& node);
};

const std::map<std::string_view, Operator>& all_operators();

// Null if there is none.
const Operator* find_operator(std::string_view name);

using Family = std::span<const Operator>;

Family activation_operators();
Family arithmetic_operators();
Family constant_operators();
Family control_flow_operators();
Family convolution_operators();
Family detection_operators();
Family fourier_operators();
Family indexing_operators();
Family integer_product_operators();
Family logic_operators();
Family matrix_operators();
Family normalization_operators();
Family pooling_operators();
Family quantization_operators();
Family recurrent_operators();
Family reduction_operators();
Family reshaping_operators();
Family resizing_operators();
Family sampling_operators();
Family selecting_operators();
Family slicing_operators();

// Operators that are one core function of their inputs.

template <Function kFunction>
Outputs unary(Node& node) {
  return {node.input(0).apply(kFunction)};
}

template <Function kFunction>
Outputs binary(Node& node) {
  return {node.input(0).apply(kFunction, node.input(1))};
}

}  // namespace swath::import::onnx
