#include "import/import.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/errors.h"
#include "import/onnx/importer.h"
#include "import/storage.h"
#include "import/tflite/importer.h"

namespace swath::import {
namespace {

// Bytes by which a file that is often mistaken for a model gives itself away.
struct Signature {
  std::size_t offset;
  std::string_view magic;
  std::string_view description;

  bool matches(std::string_view content) const {
    return content.size() >= offset && content.substr(offset).starts_with(magic);
  }
};

constexpr auto kOtherModels = std::to_array<Signature>({
    {4, "ORTM", "a model in ONNX Runtime's own format"},
    {0, "GGUF", "a GGUF model"},
});

constexpr auto kOtherFiles = std::to_array<Signature>({
    {0, "version https://git-lfs", "a Git LFS pointer (`git lfs pull` fetches the real file)"},

    {0, "\x89PNG", "a PNG image"},
    {0, "\xff\xd8\xff", "a JPEG image"},
    {0, "GIF8", "a GIF image"},
    {0, "PK\x03\x04", "a zip archive (perhaps a PyTorch checkpoint)"},
    {0, "\x1f\x8b", "a gzip archive"},
    {0, "\x89HDF", "an HDF5 file"},
    {0, "\x93NUMPY", "a NumPy array"},
});

bool looks_like_text(std::string_view content) {
  constexpr std::size_t kSample = 256;
  return std::ranges::all_of(content.substr(0, kSample), [](unsigned char byte) {
    return byte >= ' ' || byte == '\t' || byte == '\n' || byte == '\r';
  });
}

std::string_view describe(std::string_view content) {
  if (content.empty()) return "empty";
  // Sites begin their pages with blank lines, and browsers with a byte-order mark or a comment.
  const std::size_t first = content.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (first != std::string_view::npos && content[first] == '<') return "an HTML page";
  for (const Signature& file : kOtherFiles) {
    if (file.matches(content)) return file.description;
  }
  return looks_like_text(content) ? "text" : "of an unknown format";
}

Imported from_storage(const Storage& storage, const std::optional<std::filesystem::path>& folder,
                      std::span<const std::string> outputs) {
  const std::string_view content = as_text(storage.bytes());
  for (const Signature& model : kOtherModels) {
    if (model.matches(content)) {
      throw unsupported("the file is {}, and only ONNX, TFLite and Circle are supported",
                        model.description);
    }
  }
  const bool is_tflite = tflite::starts_like_model(storage.bytes());
  if (!is_tflite && !onnx::starts_like_model(storage.bytes())) {
    throw malformed("not an ONNX, TFLite or Circle model: the file is {}", describe(content));
  }
  Imported imported = is_tflite ? tflite::import_model(storage, outputs)
                                : onnx::import_model(storage, folder, outputs);
  storage.release();  // Parsing touches pages all over the file.
  return imported;
}

}  // namespace

Imported from_file(const std::filesystem::path& path, std::span<const std::string> outputs) {
  return from_storage(Storage(path), path.has_parent_path() ? path.parent_path() : ".", outputs);
}

Imported from_bytes(std::span<const std::byte> bytes, std::span<const std::string> outputs) {
  return from_storage(Storage(bytes), std::nullopt, outputs);
}

}  // namespace swath::import
