#pragma once

#include <optional>

namespace swath::import {

// Thrown by an operator that cannot be expanded until a run has got as far as its inputs. It is no
// error: the model then runs as a script, which tries again with what was missing.
struct Deferred {
  // The input whose elements are needed. Without one, it is the sizes of the inputs.
  std::optional<int> input;
};

}  // namespace swath::import
