// From ONNX's tensors to constants, wherever their elements are kept.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "import/onnx/messages.h"
#include "import/storage.h"

namespace swath::import::onnx {

// The type that a TensorProto.DataType stands for. Throws, naming it, if it is not supported.
DType element_type(std::int64_t data_type);

class TensorReader {
 public:
  // External data must lie inside `folder`, and with none it is refused.
  TensorReader(Storage model, std::optional<std::filesystem::path> folder)
      : model_(std::move(model)), folder_(std::move(folder)) {}

  ir::Constant read(const TensorProto& tensor);

  // The locations of those that have been read.
  std::vector<std::string> external_files() const;

 private:
  Storage external_part(std::map<std::string, std::string> entries);
  const Storage& external_file(const std::string& location);

  Storage model_;
  std::optional<std::filesystem::path> folder_;
  std::map<std::string, Storage> external_files_;  // By location, so that each is mapped once.
};

}  // namespace swath::import::onnx
