#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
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

std::string extension_of(const std::string& path) {
  std::string extension = fs::path(path).extension();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension.empty() ? extension : extension.substr(1);
}

InputFiles::InputFiles(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0)
      paths_.emplace(std::pair(status.st_dev, status.st_ino), path);
  }
}

void InputFiles::expect_not_replaced_by(const std::string& output) const {
  struct stat status{};
  if (stat(output.c_str(), &status) != 0) return;
  if (const auto input = paths_.find({status.st_dev, status.st_ino}); input != paths_.end())
    throw bad_usage("writing {} would replace the input {}", output, input->second);
}

OutputFile::OutputFile(std::string path, const InputFiles& inputs) : path_(std::move(path)) {
  if (path_.empty()) throw bad_usage("the name of the file to write is empty");
  const fs::path folder = fs::absolute(path_).parent_path();
  if (!fs::is_directory(folder)) {
    throw bad_usage("cannot write {}: there is no folder {}", path_, folder.string());
  }
  if (!fs::exists(path_)) return;
  if (!fs::is_regular_file(path_)) throw bad_usage("cannot write {}: it is not a file", path_);
  inputs.expect_not_replaced_by(path_);
}

void OutputFile::write(std::string_view contents) const {
  // A rename within one folder is atomic. It would replace a link, so aim at what the link names.
  const fs::path target = fs::weakly_canonical(path_);
  const fs::path partial = target.parent_path() / fmt::format(".swath-{}.partial", getpid());

  std::ofstream file(partial, std::ios::binary);
  // A private file stays private. Some file systems have no permissions to set.
  std::error_code ignored;
  if (fs::exists(target)) fs::permissions(partial, fs::status(target).permissions(), ignored);
  file << contents;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (file) fs::rename(partial, target, error);
  if (!file || error) {
    fs::remove(partial, ignored);
    throw std::system_error(error, fmt::format("cannot write {}", path_));
  }
}

}  // namespace swath::cli
