// Makes a model's input tensors from the files and shapes on the command line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "photo_tensor.h"
#include "swath/model.h"

namespace swath::cli {

// Each file or shape is "NAME=VALUE", or a bare value for the next input that has none.
struct InputRequest {
  std::vector<std::string> files;
  std::vector<std::string> shapes;
  Normalization normalization;
};

struct Inputs {
  std::vector<Tensor> tensors;     // In the order of the model's inputs.
  std::vector<std::string> paths;  // The files that were read.
};

// What to do for an input that was given no file.
enum class IfMissing : std::uint8_t { kRefuse, kUseNoise };

Inputs make_inputs(const Model& model, const InputRequest& request, IfMissing if_missing);

}  // namespace swath::cli
