// Reads and writes sound as interleaved float32 samples, a chunk at a time.

#pragma once

#include <sndfile.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "files.h"

namespace swath::cli {

// The name that stands for standard input or output, which hold raw little-endian float32.
inline constexpr std::string_view kStandardStream = "-";

struct SoundFormat {
  int rate = 0;
  int channels = 0;
};

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

// Whether the bytes begin as a WAV or FLAC file does.
bool is_sound(std::string_view bytes);

class SoundReader {
 public:
  // `raw` is the format of standard input.
  explicit SoundReader(const std::string& path, const SoundFormat& raw = {});

  const SoundFormat& format() const { return format_; }
  // Returns how many frames came, which is fewer than fit only at the end.
  int64_t read(std::span<float> samples);
  std::vector<float> read_all();

 private:
  SoundFile file_{nullptr, sf_close};
  SoundFormat format_;
  std::optional<int64_t> unread_frames_;  // If the header can be held to its word.
};

// Writes float WAV or 24-bit FLAC.
class SoundWriter {
 public:
  // With no file, standard output gets each chunk at once. A file appears whole when finished.
  SoundWriter(std::optional<OutputFile> target, const SoundFormat& format);
  // Keeps the sound for `contents`. `extension` is "wav" or "flac".
  SoundWriter(const std::string& extension, const SoundFormat& format);

  void write(std::span<const float> samples);
  void finish();
  std::string contents();

 private:
  std::optional<OutputFile> target_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_{nullptr, std::fclose};
  SoundFile file_{nullptr, sf_close};
};

inline std::string encode_sound(std::span<const float> samples, const SoundFormat& format,
                                const std::string& extension) {
  SoundWriter writer(extension, format);
  writer.write(samples);
  return writer.contents();
}

}  // namespace swath::cli
