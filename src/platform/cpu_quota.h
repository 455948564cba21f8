#pragma once

#include <filesystem>
#include <optional>

namespace swath::platform {

// The cores' worth of time that this process's control groups allow, of either version, rounded up.
// `root` stands for the root of the file system.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace swath::platform
