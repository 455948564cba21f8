#include "photo.h"

#include <libexif/exif-data.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <new>
#include <utility>

#include "errors.h"

namespace swath::cli {
namespace {

// stb counts bytes in an int.
constexpr int64_t kMostBytes = std::numeric_limits<int>::max();

// A small file can claim a vast photo. This is a square of 16,384 pixels a side.
constexpr int64_t kMostPixels = int64_t{1} << 28;

void expect_few_pixels(int64_t height, int64_t width) {
  if (width <= 0 || height <= kMostPixels / width) return;
  throw Error(Error::Kind::kLimit,
              fmt::format("a photo may have {} pixels, not {}x{}", kMostPixels, height, width));
}

// How to find an upright pixel in the stored photo: swap its coordinates, then mirror them.
struct Orientation {
  bool transpose = false;
  bool mirror_y = false;
  bool mirror_x = false;

  bool operator==(const Orientation&) const = default;
};

// EXIF orientations 1 to 8.
constexpr auto kOrientations = std::to_array<Orientation>({
    {},
    {.mirror_x = true},
    {.mirror_y = true, .mirror_x = true},
    {.mirror_y = true},
    {.transpose = true},
    {.transpose = true, .mirror_y = true},
    {.transpose = true, .mirror_y = true, .mirror_x = true},
    {.transpose = true, .mirror_x = true},
});

// libexif finds its data in a JPEG file, but not in a PNG file's chunk.
std::string exif_of_png(std::string_view bytes) {
  constexpr std::size_t kSignature = 8;
  constexpr std::size_t kAroundChunk = 12;  // Its length, its type and a checksum.
  for (std::size_t at = kSignature; at + kAroundChunk <= bytes.size();) {
    const std::size_t length =
        exif_get_long(reinterpret_cast<const uint8_t*>(&bytes[at]), EXIF_BYTE_ORDER_MOTOROLA);
    if (bytes.substr(at + 4, 4) == "eXIf")
      return std::string("Exif\0\0", 6).append(bytes.substr(at + 8, length));
    at += kAroundChunk + length;
  }
  return {};
}

Orientation read_orientation(std::string_view bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()),
      exif_data_unref);
  if (!exif) return {};
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < sizeof(ExifShort)) return {};
  const ExifShort value = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return value >= 1 && value <= kOrientations.size() ? kOrientations[value - 1] : Orientation{};
}

// stb would fill in the missing rows with black. The header gives the file's size.
bool is_cut_off_bitmap(std::string_view bytes) {
  if (!bytes.starts_with("BM")) return false;
  const auto* const size = reinterpret_cast<const uint8_t*>(bytes.data()) + 2;
  return exif_get_long(size, EXIF_BYTE_ORDER_INTEL) > bytes.size();
}

Photo turn_upright(const Photo& stored, Orientation orientation) {
  Photo upright = stored;
  if (orientation.transpose) std::swap(upright.height, upright.width);
  for (int y = 0; y < upright.height; ++y) {
    for (int x = 0; x < upright.width; ++x) {
      auto [row, column] = orientation.transpose ? std::pair(x, y) : std::pair(y, x);
      if (orientation.mirror_y) row = stored.height - 1 - row;
      if (orientation.mirror_x) column = stored.width - 1 - column;
      std::copy_n(&stored.pixels[stored.offset(row, column)], stored.channels,
                  &upright.pixels[upright.offset(y, x)]);
    }
  }
  return upright;
}

}  // namespace

bool is_photo(std::string_view bytes) {
  return bytes.starts_with("\xff\xd8") || bytes.starts_with("\x89PNG") || bytes.starts_with("BM");
}

Photo decode_photo(std::string_view bytes, int channels) {
  if (std::ssize(bytes) > kMostBytes) throw bad_usage("the photo is larger than 2 GB");
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const int size = static_cast<int>(bytes.size());

  Photo photo{.channels = channels};
  if (stbi_info_from_memory(data, size, &photo.width, &photo.height, nullptr) != 0)
    expect_few_pixels(std::abs(int64_t{photo.height}), photo.width);
  const std::unique_ptr<uint8_t, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(data, size, &photo.width, &photo.height, nullptr, channels),
      stbi_image_free);
  if (!pixels || is_cut_off_bitmap(bytes) || photo.height < 1 || photo.width < 1) {
    throw bad_usage("the photo is damaged, cut off or in an unusual form");
  }
  photo.pixels.assign(pixels.get(), pixels.get() + photo.offset(photo.height, 0));
  const Orientation orientation =
      bytes.starts_with("\x89PNG") ? read_orientation(exif_of_png(bytes)) : read_orientation(bytes);
  if (orientation != Orientation()) photo = turn_upright(photo, orientation);
  return photo;
}

std::string encode_photo(const Photo& photo, std::string_view format) {
  constexpr int kJpegQuality = 95;
  constexpr int kLongestJpegSide = 65535;
  const auto& [height, width, channels, pixels] = photo;
  // stb pads rows, and keeps whole files in buffers that double as they grow.
  if (std::ssize(pixels) > kMostBytes / 4)
    throw bad_usage("a photo over 500 MB must be saved as .npy");
  std::string bytes;
  const auto append = [](void* context, void* data, int size) {
    static_cast<std::string*>(context)->append(static_cast<const char*>(data), size);
  };
  int succeeded = 0;
  if (format == "png") {
    succeeded = stbi_write_png_to_func(append, &bytes, width, height, channels, pixels.data(), 0);
  } else if (format == "bmp") {
    succeeded = stbi_write_bmp_to_func(append, &bytes, width, height, channels, pixels.data());
  } else if (std::max(height, width) <= kLongestJpegSide) {
    succeeded = stbi_write_jpg_to_func(append, &bytes, width, height, channels, pixels.data(),
                                       kJpegQuality);
  }
  if (succeeded == 0)
    throw bad_usage("a photo of {}x{} cannot be saved as .{}", height, width, format);
  return bytes;
}

Photo resize(const Photo& photo, int64_t height, int64_t width) {
  if (height == photo.height && width == photo.width) return photo;
  if (height < 1 || width < 1) throw bad_usage("a photo cannot be resized to {}x{}", height, width);
  expect_few_pixels(height, width);
  Photo resized{static_cast<int>(height), static_cast<int>(width), photo.channels};
  resized.pixels.resize(resized.offset(height, 0));
  // Training pipelines filter the stored values, with no regard for gamma.
  const int succeeded = stbir_resize_uint8_generic(
      photo.pixels.data(), photo.width, photo.height, 0, resized.pixels.data(), resized.width,
      resized.height, 0, photo.channels, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
      STBIR_FILTER_CATMULLROM, STBIR_COLORSPACE_LINEAR, nullptr);
  if (succeeded == 0) throw std::bad_alloc();
  return resized;
}

}  // namespace swath::cli
