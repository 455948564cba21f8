// NumPy's .npy format, versions 1 to 3, for arrays of plain numbers in any order and endianness.
#pragma once

#include <string>
#include <string_view>

#include "swath/tensor.h"

namespace swath::cli {

bool is_npy(std::string_view bytes);

Tensor decode_npy(std::string_view bytes);

std::string encode_npy(const Tensor& tensor);

}  // namespace swath::cli
