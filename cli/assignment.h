// Matches arguments to a model's inputs. Each is "NAME=VALUE", or a bare value for the next input
// that has none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "swath/model.h"

namespace swath::cli {

// A value, or none, for each input.
using Assignment = std::vector<std::optional<std::string>>;

Assignment assign(const std::vector<std::string>& arguments, const std::vector<TensorInfo>& inputs);

struct Runs {
  std::vector<Assignment> assignments;
  std::optional<std::size_t> varying_input;  // Set for several files or a folder, however small.
};

// Where only one input is left to take bare values, each of them makes a run. So does each photo,
// sound and array in a folder.
Runs assign_runs(const std::vector<std::string>& arguments, const std::vector<TensorInfo>& inputs);

}  // namespace swath::cli
