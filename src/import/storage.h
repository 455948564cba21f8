// Bytes of a model, in a mapped file or in the caller's memory, and the constants that lie in them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "base/mapped_file.h"
#include "ir/constant.h"

namespace swath::import {

using Bytes = std::span<const std::byte>;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class Storage {
 public:
  // The file stays mapped as long as any part of it or any constant in it lives.
  explicit Storage(const std::filesystem::path& path)
      : file_(std::make_shared<const MappedFile>(path)), bytes_(file_->bytes()) {}

  explicit Storage(Bytes borrowed) : bytes_(borrowed) {}

  Bytes bytes() const { return bytes_; }

  // `inside` lies within these bytes.
  Storage part(Bytes inside) const;

  // All the bytes, aligned or not, as little-endian elements. Throws unless they fill the shape
  // exactly. Those of a large constant are not read until it is asked for them.
  ir::Constant as_constant(DType dtype, Shape shape) const;

  // Gives back the memory that reading a file's bytes took. They can still be read.
  void release() const;

 private:
  Tensor copy(DType dtype, Shape shape) const;

  std::shared_ptr<const MappedFile> file_;
  Bytes bytes_;
};

}  // namespace swath::import
