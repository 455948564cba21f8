// From the bytes of a TFLite or a Circle model to a graph.

#pragma once

#include "import/import.h"
#include "import/storage.h"

namespace swath::import::tflite {

inline bool starts_like_model(Bytes bytes) {
  const std::string_view identifier = bytes.size() < 8 ? "" : as_text(bytes.subspan(4, 4));
  return identifier == "TFL3" || identifier == "CIR0";
}

Imported import_model(const Storage& storage, std::span<const std::string> outputs);

}  // namespace swath::import::tflite
