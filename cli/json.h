// JSON for the reports.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace swath::cli {

using Json = nlohmann::ordered_json;

// Valid JSON in plain ASCII, whatever bytes the strings hold, with a final newline.
std::string to_text(const Json& value);

}  // namespace swath::cli
