// Makes a model's input tensors from the files and shapes on the command line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assignment.h"
#include "photo_tensor.h"
#include "swath/model.h"

namespace swath::cli {

struct SoundOptions {
  std::optional<int> axis;
  bool pads_or_trims = false;
  bool keeps_channels = false;
};

struct InputRequest {
  std::vector<std::string> files;  // Both lists are as assignment.h describes.
  std::vector<std::string> shapes;
  PhotoOptions photo;
  SoundOptions sound;
};

struct Inputs {
  struct Sound {
    int rate = 0;
    int64_t frames = 0;
  };

  std::vector<Tensor> tensors;     // In the order of the model's inputs.
  std::vector<std::string> paths;  // The files that were read.
  std::optional<Sound> sound;      // Of the last that was one.
};

// What to do for an input that was given no file.
enum class IfMissing : std::uint8_t { kRefuse, kUseNoise };

// A number in place of a file fills its input.
Inputs make_inputs(const Model& model, const Assignment& files, const InputRequest& request,
                   IfMissing if_missing);

inline Inputs make_inputs(const Model& model, const InputRequest& request, IfMissing if_missing) {
  return make_inputs(model, assign(request.files, model.inputs()), request, if_missing);
}

// Reads a .npy file, naming it in any error.
Tensor read_array(const std::string& path);

// `others`, with the model's file at `path` and those that hold its weights.
std::vector<std::string> files_of(const Model& model, const std::string& path,
                                  std::vector<std::string> others);

}  // namespace swath::cli
