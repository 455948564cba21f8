// A file mapped read-only, so that weights go from the page cache to their packed form without the
// process ever holding the whole file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace swath {

class MappedFile {
 public:
  // Throws an Error of kind kBadArgument, which leaves naming the path to the caller.
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::span<const std::byte> bytes() const { return bytes_; }

  // Takes the pages under `part` out of the process's memory. They can still be read.
  void release(std::span<const std::byte> part) const;

 private:
  std::span<std::byte> bytes_;
};

}  // namespace swath
