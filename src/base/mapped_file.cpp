#include "base/mapped_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/errors.h"

namespace swath {
namespace {

Error cannot_read(const std::error_code& code) {
  return bad_argument("cannot read the file: {}", code.message());
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path) {
  std::error_code code;
  const std::size_t size = std::filesystem::file_size(path, code);
  if (code) throw cannot_read(code);
  if (size == 0) return;

  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  void* const start =
      file ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0) : MAP_FAILED;
  if (start == MAP_FAILED) throw cannot_read({errno, std::generic_category()});
  bytes_ = {static_cast<std::byte*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void MappedFile::release(std::span<const std::byte> part) const {
  const auto offset = static_cast<std::size_t>(part.data() - bytes_.data());
  const std::size_t into_page = offset % static_cast<std::size_t>(getpagesize());
  madvise(bytes_.data() + offset - into_page, part.size() + into_page, MADV_DONTNEED);
}

}  // namespace swath
