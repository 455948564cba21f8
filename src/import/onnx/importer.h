// From the bytes of an ONNX model to a graph.
#pragma once

#include <filesystem>
#include <optional>

#include "import/storage.h"
#include "ir/graph.h"

namespace swath::import::onnx {

// ONNX has no signature, but writers put fields in order, and the first is a required version.
inline bool starts_like_model(Bytes bytes) {
  constexpr std::byte kKeyOfIrVersion{0x08};
  return !bytes.empty() && bytes.front() == kKeyOfIrVersion;
}

// External data must lie inside `folder`, and with none it is refused.
ir::Graph import_model(const Storage& storage, const std::optional<std::filesystem::path>& folder);

}  // namespace swath::import::onnx
