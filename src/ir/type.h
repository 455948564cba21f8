#pragma once

#include <string>

#include "ir/dim.h"
#include "swath/tensor.h"

namespace swath::ir {

// What is known of a tensor before a run. The rank is always known.
struct Type {
  DType dtype = DType::kFloat32;
  Dims shape;

  int rank() const { return static_cast<int>(shape.size()); }

  // Such as "float32[batch, 224, 224, 3]".
  std::string to_string() const {
    return fmt::format("{}[{}]", name_of(dtype), fmt::join(shape, ", "));
  }

  bool operator==(const Type&) const = default;
};

inline Type type_of(const Tensor& tensor) {
  return {tensor.dtype(), {tensor.shape().begin(), tensor.shape().end()}};
}

}  // namespace swath::ir
