#include "sound.h"

#include <unistd.h>

#include <system_error>

#include "errors.h"

namespace swath::cli {
namespace {

constexpr int kRaw = SF_FORMAT_RAW | SF_FORMAT_FLOAT | SF_ENDIAN_LITTLE;

}  // namespace

SoundReader::SoundReader(const std::string& path, const SoundFormat& raw) {
  SF_INFO info{};
  if (path == kStandardStream)
    info = {.samplerate = raw.rate, .channels = raw.channels, .format = kRaw};
  file_.reset(sf_open(path.c_str(), SFM_READ, &info));
  if (!file_) throw bad_usage("{}: {}", path, sf_strerror(nullptr));
  format_ = {info.samplerate, info.channels};
}

int64_t SoundReader::read(std::span<float> samples) {
  const int64_t frames =
      sf_readf_float(file_.get(), samples.data(), std::ssize(samples) / format_.channels);
  if (sf_error(file_.get()) != 0)
    throw bad_usage("the sound is damaged: {}", sf_strerror(file_.get()));
  return frames;
}

SoundWriter::SoundWriter(const std::string& path, const SoundFormat& format,
                         const std::vector<std::string>& inputs) {
  SF_INFO info{.samplerate = format.rate, .channels = format.channels, .format = kRaw};
  if (path != kStandardStream) {
    target_.emplace(path, inputs);
    spool_.reset(std::tmpfile());
    if (!spool_)
      throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
    info.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
  }
  file_.reset(
      sf_open_fd(spool_ ? fileno(spool_.get()) : STDOUT_FILENO, SFM_WRITE, &info, SF_FALSE));
  if (!file_)
    throw bad_usage("cannot write {} channels at {} Hz: {}", format.channels, format.rate,
                    sf_strerror(nullptr));
}

void SoundWriter::write(std::span<const float> samples) {
  if (sf_write_float(file_.get(), samples.data(), std::ssize(samples)) == std::ssize(samples))
    return;
  throw std::runtime_error(fmt::format("cannot write the sound: {}", sf_strerror(file_.get())));
}

void SoundWriter::finish() {
  file_.reset();
  if (target_) target_->write(read_file(fmt::format("/proc/self/fd/{}", fileno(spool_.get()))));
}

}  // namespace swath::cli
