// The table of operators. Each file in ops/ holds one family, and ends with its rows.

#pragma once

#include "import/tflite/node.h"

namespace swath::import::tflite {

// The code of every operator that goes by its name.
inline constexpr int kCustom = 32;

struct Operator {
  int code;  // Circle's own are negative.
  std::string_view name;
  Outputs (*expand)(Node& node);  // Null for one that is listed only so that an error can name it.
};

using Family = std::span<const Operator>;

Family activation_operators();
Family arithmetic_operators();
Family convolution_operators();
Family detection_operators();
Family moving_operators();
Family reducing_operators();
Family slicing_operators();
Family state_operators();

const std::vector<Operator>& all_operators();
// Null if there is none.
const Operator* find_operator(const File& file, const file::Operator& op);
std::string operator_name(const File& file, const file::Operator& op);

}  // namespace swath::import::tflite
