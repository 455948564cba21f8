// Reads and writes sound as interleaved float32 samples, a chunk at a time.

#pragma once

#include <sndfile.h>

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "files.h"

namespace swath::cli {

// The name that stands for standard input or output, which hold raw little-endian float32.
inline constexpr std::string_view kStandardStream = "-";

struct SoundFormat {
  int rate = 0;
  int channels = 0;
};

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

class SoundReader {
 public:
  // `raw` is the format of standard input.
  SoundReader(const std::string& path, const SoundFormat& raw);

  const SoundFormat& format() const { return format_; }
  // Returns how many frames came, which is fewer than fit only at the end.
  int64_t read(std::span<float> samples);

 private:
  SoundFile file_{nullptr, sf_close};
  SoundFormat format_;
};

// Standard output gets each chunk at once. A WAV file appears whole when it is finished.
class SoundWriter {
 public:
  SoundWriter(const std::string& path, const SoundFormat& format,
              const std::vector<std::string>& inputs);

  void write(std::span<const float> samples);
  void finish();

 private:
  std::optional<OutputFile> target_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_{nullptr, std::fclose};
  SoundFile file_{nullptr, sf_close};
};

}  // namespace swath::cli
