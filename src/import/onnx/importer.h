// From the bytes of an ONNX model to a graph.
#pragma once

#include <filesystem>
#include <optional>

#include "import/import.h"
#include "import/onnx/wiring.h"
#include "import/storage.h"

namespace swath::import::onnx {

// ONNX has no signature, but writers put fields in order, and the first is a required version.
inline bool starts_like_model(Bytes bytes) {
  constexpr std::byte kKeyOfIrVersion{0x08};
  return !bytes.empty() && bytes.front() == kKeyOfIrVersion;
}

// Throws, naming all of them, if any of the nodes has an operator that swath lacks.
void expect_supported(const Needed& needed);

// External data must lie inside `folder`, and with none it is refused.
Imported import_model(const Storage& storage, const std::optional<std::filesystem::path>& folder,
                      std::span<const std::string> outputs);

}  // namespace swath::import::onnx
