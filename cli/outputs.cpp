#include "outputs.h"

#include <filesystem>
#include <map>
#include <set>

#include "elements.h"
#include "errors.h"
#include "npy.h"
#include "sound.h"
#include "sound_tensor.h"
#include "text.h"

namespace swath::cli {
namespace {

namespace fs = std::filesystem;

bool is_sound_format(const std::string& format) { return format == "wav" || format == "flac"; }

void expect_known(const std::string& format, const std::string& given) {
  static const std::set<std::string> kFormats = {"bmp", "flac", "jpeg", "jpg", "npy", "png", "wav"};
  if (kFormats.contains(format)) return;
  throw bad_usage("cannot write {}: the formats are .{}", given, fmt::join(kFormats, ", ."));
}

// Each run's file in the folder, less its extension. Inputs that differ only in theirs keep it.
std::vector<fs::path> name_runs(const Runs& runs) {
  std::vector<fs::path> sources;
  std::map<fs::path, int> stems;
  for (const Assignment& files : runs.assignments) {
    sources.emplace_back(files.empty() ? "" : files[runs.varying_input.value_or(0)].value_or(""));
    ++stems[sources.back().stem()];
  }
  std::vector<fs::path> names;
  for (const fs::path& source : sources)
    names.push_back(stems[source.stem()] > 1 ? source.filename() : source.stem());
  return names;
}

std::vector<fs::path> files_in_folder(const OutputRequest& request, const Runs& runs) {
  const std::string format = request.format.value_or("npy");
  expect_known(format, format);
  const fs::path folder = *request.path;
  if (!fs::is_directory(folder) && (fs::exists(folder) || folder.has_extension())) {
    throw bad_usage(
        "several inputs need -o to name a folder, not {}. Choose the kind of file with --format",
        folder.string());
  }
  fs::create_directory(folder);
  std::vector<fs::path> paths = name_runs(runs);
  for (fs::path& path : paths) path = folder / path.concat('.' + format);
  return paths;
}

SoundFormat sound_format(const Tensor& tensor, int axis, const std::string& name,
                         const OutputRequest& request, const Inputs& inputs) {
  constexpr int64_t kMostChannels = 8;
  if (axis < 0 || count_channels(tensor.shape(), axis) > kMostChannels ||
      (!is_float(tensor.dtype()) && tensor.dtype() != DType::kInt16)) {
    throw bad_usage(
        "the output \"{}\" is {} of shape {}, which is not sound. Choose with --outputs", name,
        name_of(tensor.dtype()), format_shape(tensor.shape()));
  }
  const auto channels = static_cast<int>(count_channels(tensor.shape(), axis));
  if (request.rate) return {*request.rate, channels};
  if (!inputs.sound) throw bad_usage("no input is sound, so give the rate with --output-rate");
  const int64_t frames = tensor.shape()[axis];
  const auto [rate, input_frames] = *inputs.sound;
  // Edges trim a little or a lot, but they add little, and seldom leave an exact fraction.
  const bool is_resampled = frames > input_frames * 5 / 4 ||
                            (frames > 0 && frames < input_frames && input_frames % frames == 0);
  if (!is_resampled) return {rate, channels};
  throw bad_usage(
      "the output \"{}\" has {} samples for the input's {}. Give its rate with --output-rate", name,
      frames, input_frames);
}

}  // namespace

bool OutputRequest::is_sound() const {
  return is_sound_format(format.value_or(extension_of(path.value_or(""))));
}

std::vector<std::vector<OutputFile>> plan_outputs(const OutputRequest& request, const Runs& runs,
                                                  std::size_t outputs, const InputFiles& inputs) {
  if (!request.path) return std::vector<std::vector<OutputFile>>(runs.assignments.size());
  const bool is_folder = runs.varying_input || request.format || request.path->ends_with('/') ||
                         fs::is_directory(*request.path);
  std::vector<std::vector<OutputFile>> plan;
  std::set<fs::path> taken;
  for (const fs::path& path :
       is_folder ? files_in_folder(request, runs) : std::vector<fs::path>{*request.path}) {
    // Several outputs are told apart by number, since their names need not be fit for a path.
    std::vector<OutputFile>& files = plan.emplace_back();
    for (std::size_t i = 0; i < outputs; ++i) {
      fs::path own = path;
      if (outputs > 1) own.replace_extension(fmt::format(".{}{}", i, path.extension().string()));
      if (!taken.insert(own).second)
        throw bad_usage("two inputs have the same name, and would both write {}", own.string());
      files.emplace_back(own, inputs);
    }
    expect_known(extension_of(path), path);
  }
  return plan;
}

void save_outputs(const std::vector<OutputFile>& files, const std::vector<Tensor>& outputs,
                  const std::vector<TensorInfo>& infos, const OutputRequest& request,
                  const PhotoOptions& photo, const Inputs& inputs) {
  std::vector<std::string> contents;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Tensor& tensor = outputs[i];
    const std::string format = extension_of(files[i].path());
    if (format == "npy") {
      contents.push_back(encode_npy(tensor));
    } else if (is_sound_format(format)) {
      const int axis = guess_time_axis({tensor.shape().begin(), tensor.shape().end()});
      const SoundFormat sound = sound_format(tensor, axis, infos[i].name, request, inputs);
      contents.push_back(encode_sound(interleave(tensor, axis), sound, format));
    } else {
      contents.push_back(
          encode_photo(tensor_photo(tensor, infos[i].name, photo, request.range), format));
    }
  }
  for (std::size_t i = 0; i < files.size(); ++i) files[i].write(contents[i]);
}

}  // namespace swath::cli
