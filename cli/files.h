// Whole files in and out. An output appears whole or not at all, and never replaces an input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace swath::cli {

std::string read_file(const std::string& path);

// A place to write, checked on construction so that a mistake shows before the work is done.
class OutputFile {
 public:
  OutputFile(std::string path, const std::vector<std::string>& inputs);

  const std::string& path() const { return path_; }
  void write(std::string_view contents) const;

 private:
  std::string path_;
};

}  // namespace swath::cli
