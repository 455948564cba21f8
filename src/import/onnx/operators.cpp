#include "import/onnx/operators.h"

namespace swath::import::onnx {

const Operator* find_operator(std::string_view name) {
  for (const Family family :
       {activation_operators(), arithmetic_operators(), constant_operators(),
        convolution_operators(), fourier_operators(), indexing_operators(), logic_operators(),
        matrix_operators(), normalization_operators(), pooling_operators(), recurrent_operators(),
        reduction_operators(), reshaping_operators(), resizing_operators(), sampling_operators(),
        slicing_operators()}) {
    for (const Operator& row : family) {
      if (row.name == name) return &row;
    }
  }
  return nullptr;
}

}  // namespace swath::import::onnx
