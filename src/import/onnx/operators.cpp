#include "import/onnx/operators.h"

namespace swath::import::onnx {

const std::map<std::string_view, Operator>& all_operators() {
  static const auto kByName = [] {
    std::map<std::string_view, Operator> rows;
    for (const Family family :
         {activation_operators(),   arithmetic_operators(),   constant_operators(),
          control_flow_operators(), convolution_operators(),  detection_operators(),
          fourier_operators(),      indexing_operators(),     integer_product_operators(),
          logic_operators(),        matrix_operators(),       normalization_operators(),
          pooling_operators(),      quantization_operators(), recurrent_operators(),
          reduction_operators(),    reshaping_operators(),    resizing_operators(),
          sampling_operators(),     selecting_operators(),    slicing_operators()}) {
      for (const Operator& row : family) rows.emplace(row.name, row);
    }
    return rows;
  }();
  return kByName;
}

const Operator* find_operator(std::string_view name) {
  const auto found = all_operators().find(name);
  return found == all_operators().end() ? nullptr : &found->second;
}

}  // namespace swath::import::onnx
