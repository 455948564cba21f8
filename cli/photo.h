// Photos as 8-bit pixels: decoded, turned upright and resized.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace swath::cli {

struct Photo {
  int height = 0;
  int width = 0;
  int channels = 0;
  std::vector<uint8_t> pixels;  // Channels last.

  int64_t offset(int64_t y, int64_t x) const { return (y * width + x) * channels; }
};

// Whether the bytes begin as a JPEG, PNG or BMP file does.
bool is_photo(std::string_view bytes);

// Gives grey (1 channel) or RGB (3), drops alpha and applies the EXIF orientation.
Photo decode_photo(std::string_view bytes, int channels);

// `format` is "png", "bmp", "jpg" or "jpeg".
std::string encode_photo(const Photo& photo, std::string_view format);

// Stretches the whole photo with a bicubic filter, widened when shrinking so as not to alias.
Photo resize(const Photo& photo, int64_t height, int64_t width);

}  // namespace swath::cli
