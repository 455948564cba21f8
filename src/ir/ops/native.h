// What a format defines by a procedure that no core operations spell, such as choosing boxes.

#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "swath/tensor.h"

namespace swath::ir {

// From float32 inputs to a float32 result of a fixed shape. It checks its inputs' shapes as it
// runs.
struct Native {
  using Compute = std::function<Tensor(std::span<const Tensor>)>;

  std::string name;
  Shape shape;
  std::shared_ptr<const Compute> compute;

  bool operator==(const Native&) const = default;
};

}  // namespace swath::ir
