#include "files.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "errors.h"

namespace swath::cli {

namespace fs = std::filesystem;

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw bad_usage("cannot open {}: {}", path, std::strerror(errno));
  if (fs::is_directory(path)) throw bad_usage("{} is a folder, not a file", path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

OutputFile::OutputFile(std::string path, const std::vector<std::string>& inputs)
    : path_(std::move(path)) {
  if (path_.empty()) throw bad_usage("the name of the file to write is empty");
  const fs::path folder = fs::absolute(path_).parent_path();
  if (!fs::is_directory(folder)) {
    throw bad_usage("cannot write {}: there is no folder {}", path_, folder.string());
  }
  if (!fs::exists(path_)) return;
  if (!fs::is_regular_file(path_)) throw bad_usage("cannot write {}: it is not a file", path_);
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (fs::equivalent(path_, input, ignored)) {
      throw bad_usage("writing {} would replace the input {}", path_, input);
    }
  }
}

void OutputFile::write(std::string_view contents) const {
  // A rename within one folder is atomic. It would replace a link, so aim at what the link names.
  const fs::path target = fs::weakly_canonical(path_);
  const fs::path partial = target.parent_path() / fmt::format(".swath-{}.partial", getpid());

  std::ofstream file(partial, std::ios::binary);
  file << contents;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (file) fs::rename(partial, target, error);
  if (!file || error) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw std::system_error(error, fmt::format("cannot write {}", path_));
  }
}

}  // namespace swath::cli
