// What `swath run` says of one run: a few figures for each output, or the best classes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "files.h"
#include "json.h"
#include "swath/model.h"

namespace swath::cli {

class Summarizer {
 public:
  Summarizer(std::optional<std::string> labels, std::optional<int> top)
      : labels_path_(std::move(labels)), top_(top) {}

  // Gives "outputs", and with labels or a top "classes": the best for each item of the batch.
  Json summarize(const std::vector<TensorInfo>& infos, const std::vector<Tensor>& outputs,
                 const std::vector<OutputFile>& files);

  void print(const Json& summary) const;

 private:
  Json best_classes(const std::vector<Tensor>& outputs);

  std::optional<std::string> labels_path_;
  std::optional<int> top_;
  std::vector<std::string> labels_;
};

}  // namespace swath::cli
