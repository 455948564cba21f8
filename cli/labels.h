// The names of a classifier's classes, from a text file with one to a line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace swath::cli {

// Returns exactly `classes` names. A leading background class that the model lacks is dropped.
std::vector<std::string> read_labels(const std::string& path, int64_t classes);

}  // namespace swath::cli
