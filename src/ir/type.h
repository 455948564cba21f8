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
  std::string to_string() const;

  bool operator==(const Type&) const = default;
};

// Throws unless a tensor of this type can exist, as far as its sizes are numbers.
void validate(const Type& type);

inline Type type_of(DType dtype, const Shape& shape) {
  return {dtype, {shape.begin(), shape.end()}};
}
inline Type type_of(const Tensor& tensor) { return type_of(tensor.dtype(), tensor.shape()); }

}  // namespace swath::ir
