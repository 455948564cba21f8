// JSON for the reports.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace swath::cli {

using Json = nlohmann::ordered_json;

// Valid JSON in plain ASCII, whatever bytes the strings hold, with a final newline.
std::string to_text(const Json& value);

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace swath::cli
