// Whole files in and out. An output appears whole or not at all, and never replaces an input.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace swath::cli {

std::string read_file(const std::string& path);

// In lower case, with no dot.
std::string extension_of(const std::string& path);

// The files that a command reads, known by any name or link that leads to them.
class InputFiles {
 public:
  explicit InputFiles(const std::vector<std::string>& paths);

  void expect_not_replaced_by(const std::string& output) const;

 private:
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> paths_;  // By device and inode.
};

// A place to write, checked on construction so that a mistake shows before the work is done.
class OutputFile {
 public:
  OutputFile(std::string path, const InputFiles& inputs);

  const std::string& path() const { return path_; }
  void write(std::string_view contents) const;

 private:
  std::string path_;
};

}  // namespace swath::cli
