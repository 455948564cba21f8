// A tensor that is known before any run.
//
// A large one is a recipe rather than an array: "these bytes of the file, scaled by that batch
// norm". Packing then reads one layer at a time through the cache, and the packed weights become
// the recipe in turn, so the model never holds a second copy of them.
#pragma once

#include <functional>
#include <utility>

#include "swath/tensor.h"

namespace swath::ir {

class Constant {
 public:
  explicit Constant(const Tensor& tensor)
      : Constant(tensor.dtype(), tensor.shape(), [tensor] { return tensor; }) {}

  Constant(DType dtype, Shape shape, std::function<Tensor()> recipe)
      : dtype_(dtype),
        shape_(std::move(shape)),
        recipe_(std::make_shared<const std::function<Tensor()>>(std::move(recipe))) {}

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }

  // Follows the recipe anew on every call. The result may be shared, and must not be changed.
  Tensor tensor() const { return (*recipe_)(); }

 private:
  DType dtype_;
  Shape shape_;
  std::shared_ptr<const std::function<Tensor()>> recipe_;
};

}  // namespace swath::ir
