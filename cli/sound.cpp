#include "sound.h"

#include <unistd.h>

#include <system_error>

#include "errors.h"

namespace swath::cli {
namespace {

constexpr int kRaw = SF_FORMAT_RAW | SF_FORMAT_FLOAT | SF_ENDIAN_LITTLE;

int format_named(const std::string& extension) {
  if (extension == kStandardStream) return kRaw;
  if (extension == "wav") return SF_FORMAT_WAV | SF_FORMAT_FLOAT;
  if (extension == "flac") return SF_FORMAT_FLAC | SF_FORMAT_PCM_24;
  throw bad_usage("sound is written as .wav or .flac, not .{}", extension);
}

}  // namespace

bool is_sound(std::string_view bytes) {
  const bool is_riff = bytes.starts_with("RIFF") || bytes.starts_with("RF64");
  // Some taggers put ID3 before FLAC's own mark.
  return (is_riff && bytes.find("WAVE") == 8) || bytes.starts_with("fLaC") ||
         bytes.starts_with("ID3");
}

SoundReader::SoundReader(const std::string& path, const SoundFormat& raw) {
  SF_INFO info{};
  if (path == kStandardStream)
    info = {.samplerate = raw.rate, .channels = raw.channels, .format = kRaw};
  file_.reset(sf_open(path.c_str(), SFM_READ, &info));
  if (!file_) throw bad_usage("cannot read {} as sound: {}", path, sf_strerror(nullptr));
  format_ = {info.samplerate, info.channels};
  // A WAV file that was written to a pipe claims a length that it does not have.
  if ((info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC && info.frames != SF_COUNT_MAX)
    unread_frames_ = info.frames;
}

int64_t SoundReader::read(std::span<float> samples) {
  const int64_t frames =
      sf_readf_float(file_.get(), samples.data(), std::ssize(samples) / format_.channels);
  if (sf_error(file_.get()) != 0)
    throw bad_usage("the sound is damaged or cut off: {}", sf_strerror(file_.get()));
  if (unread_frames_) *unread_frames_ -= frames;
  if (frames == 0 && unread_frames_ > 0) throw bad_usage("the sound is cut off");
  return frames;
}

std::vector<float> SoundReader::read_all() {
  constexpr int64_t kChunkFrames = 4096;
  std::vector<float> chunk(kChunkFrames * format_.channels);
  std::vector<float> samples;
  // Silence compresses to almost nothing.
  constexpr int64_t kMostSamples = int64_t{1} << 30;
  while (const int64_t frames = read(chunk)) {
    if (unread_frames_.value_or(0) > kMostSamples / format_.channels ||
        std::ssize(samples) > kMostSamples)
      throw Error(Error::Kind::kLimit,
                  fmt::format("sound of over {} samples needs `swath stream`", kMostSamples));
    samples.insert(samples.end(), chunk.begin(), chunk.begin() + frames * format_.channels);
  }
  return samples;
}

SoundWriter::SoundWriter(std::optional<OutputFile> target, const SoundFormat& format)
    : SoundWriter(target ? extension_of(target->path()) : std::string(kStandardStream), format) {
  target_ = std::move(target);
}

SoundWriter::SoundWriter(const std::string& extension, const SoundFormat& format) {
  SF_INFO info{
      .samplerate = format.rate, .channels = format.channels, .format = format_named(extension)};
  if (info.format != kRaw) {
    spool_.reset(std::tmpfile());
    if (!spool_)
      throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
  }
  file_.reset(
      sf_open_fd(spool_ ? fileno(spool_.get()) : STDOUT_FILENO, SFM_WRITE, &info, SF_FALSE));
  if (!file_) {
    throw bad_usage("cannot write {} channels at {} Hz: {}", format.channels, format.rate,
                    sf_strerror(nullptr));
  }
  sf_command(file_.get(), SFC_SET_CLIPPING, nullptr, SF_TRUE);  // Loud integers would wrap around.
}

void SoundWriter::write(std::span<const float> samples) {
  if (sf_write_float(file_.get(), samples.data(), std::ssize(samples)) == std::ssize(samples))
    return;
  throw std::runtime_error(fmt::format("cannot write the sound: {}", sf_strerror(file_.get())));
}

std::string SoundWriter::contents() {
  if (const int error = sf_close(file_.release()))
    throw std::runtime_error(fmt::format("cannot write the sound: {}", sf_error_number(error)));
  return read_file(fmt::format("/proc/self/fd/{}", fileno(spool_.get())));
}

void SoundWriter::finish() {
  if (target_) target_->write(contents());
}

}  // namespace swath::cli
