// Saves the outputs of `swath run` as arrays, photos or sound.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "files.h"
#include "inputs.h"

namespace swath::cli {

struct OutputRequest {
  std::optional<std::string> path;    // A file, or a folder.
  std::optional<std::string> format;  // The extension of the files in a folder.
  std::vector<double> range;
  std::optional<int> rate;

  bool is_sound() const;
};

// For each run, the file of each output, or none if there is no path. A folder is made if need be,
// and its files are named after those that the runs read.
std::vector<std::vector<OutputFile>> plan_outputs(const OutputRequest& request, const Runs& runs,
                                                  std::size_t outputs, const InputFiles& inputs);

// Writes nothing unless every output suits its file.
void save_outputs(const std::vector<OutputFile>& files, const std::vector<Tensor>& outputs,
                  const std::vector<TensorInfo>& infos, const OutputRequest& request,
                  const PhotoOptions& photo, const Inputs& inputs);

}  // namespace swath::cli
