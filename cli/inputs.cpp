#include "inputs.h"

#include <charconv>
#include <filesystem>
#include <optional>
#include <random>
#include <sstream>
#include <string_view>
#include <variant>

#include "elements.h"
#include "errors.h"
#include "files.h"
#include "npy.h"
#include "photo.h"
#include "sound.h"
#include "sound_tensor.h"
#include "text.h"

namespace swath::cli {
namespace {

std::vector<TensorInfo::Size> parse_shape(const std::string& text) {
  std::vector<TensorInfo::Size> shape;
  std::istringstream stream(text + 'x');
  for (std::string digits; std::getline(stream, digits, 'x');) {
    int64_t size = -1;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, size).ptr != end || size < 0) {
      throw bad_usage("--shape expects sizes such as 1x3x224x224, not \"{}\"", text);
    }
    shape.emplace_back(size);
  }
  return shape;
}

// An open first axis is taken for the batch. There is no good guess for any other.
Shape fixed_shape(const TensorInfo& input) {
  Shape shape;
  for (const TensorInfo::Size& size : input.shape) {
    const auto* fixed = std::get_if<int64_t>(&size);
    if (!fixed && !shape.empty()) {
      throw bad_usage("the sizes of the input \"{0}\" vary; fill them in with --shape {0}={1}",
                      input.name, format_shape(input.shape));
    }
    shape.push_back(fixed ? *fixed : 1);
  }
  return shape;
}

// Bytes take any value. Other integers are 0 or 1, which are valid as indices, counts and masks
// alike.
Tensor noise(const TensorInfo& input, std::mt19937& random) {
  std::normal_distribution<double> normal;
  const bool floats = is_float(input.dtype);
  return generate(input.dtype, fixed_shape(input), [&](int64_t) {
    if (input.dtype == DType::kUInt8) return static_cast<double>(random() % 256);
    if (input.dtype == DType::kInt8) return static_cast<double>(random() % 256) + INT8_MIN;
    return floats ? normal(random) : static_cast<double>(random() % 2);
  });
}

// numpy makes float64 unless told otherwise. Any other mismatch is for the model to refuse.
Tensor with_float_type(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype || !is_float(tensor.dtype()) || !is_float(dtype)) return tensor;
  return generate(dtype, tensor.shape(), [&](int64_t index) { return element_at(tensor, index); });
}

Tensor read_sound(const std::string& path, const TensorInfo& info, const SoundOptions& options,
                  Inputs& inputs) {
  SoundReader reader(path);
  const auto [rate, channels] = reader.format();
  const SoundInput input(info, options.axis, channels, options.keeps_channels);
  std::vector<float> samples = reader.read_all();
  const int64_t frames = std::ssize(samples) / channels;
  if (frames == 0) throw bad_usage("the sound has no samples");
  const int64_t wanted = input.fixed_frames().value_or(frames);
  if (wanted != frames && !options.pads_or_trims) {
    throw bad_usage(
        "the sound has {}, but the input \"{}\" takes {}. Give --pad-or-trim to make it fit, or "
        "try `swath stream`",
        count_of(frames, "sample"), info.name, wanted);
  }
  samples.resize(wanted * channels);
  inputs.sound = {rate, wanted};
  return input.tensor_of(samples);
}

template <typename Work>
Tensor naming(const std::string& path, const Work& work) try {
  return work();
} catch (const Error& error) {
  throw Error(error.kind(), fmt::format("{}: {}", path, error.what()));
}

// Nothing unless the argument is a number, and no file has that name.
std::optional<Tensor> filled_with(const std::string& argument, const TensorInfo& input) {
  double number = 0;
  const char* const end = argument.data() + argument.size();
  const auto [stop, error] = std::from_chars(argument.data(), end, number);
  if (stop != end || error != std::errc() || std::filesystem::exists(argument)) return std::nullopt;
  if (!is_float(input.dtype) && quantized(number, input.dtype, {}) != number)
    throw bad_usage("the input \"{}\" takes {}, which cannot hold {}", input.name,
                    name_of(input.dtype), argument);
  return generate(input.dtype, fixed_shape(input), [&](int64_t) { return number; });
}

}  // namespace

Inputs make_inputs(const Model& model, const Assignment& files, const InputRequest& request,
                   IfMissing if_missing) {
  const Assignment shapes = assign(request.shapes, model.inputs());
  // NOLINTNEXTLINE(bugprone-random-generator-seed): it makes every invocation alike.
  std::mt19937 random;
  bool any_photo = false;

  Inputs inputs;
  for (std::size_t i = 0; i < files.size(); ++i) {
    TensorInfo input = model.inputs()[i];
    if (shapes[i]) input.shape = parse_shape(*shapes[i]);
    if (!files[i] && if_missing == IfMissing::kRefuse)
      throw bad_usage("the input \"{0}\" has no file; give it one with {0}=FILE", input.name);
    if (const auto made = files[i] ? filled_with(*files[i], input) : noise(input, random)) {
      inputs.tensors.push_back(*made);
      continue;
    }
    const std::string& path = inputs.paths.emplace_back(*files[i]);
    const std::string bytes = read_file(path);
    if (shapes[i] && is_npy(bytes)) throw bad_usage("{} has its own shape: drop --shape", path);
    any_photo |= is_photo(bytes);
    inputs.tensors.push_back(naming(path, [&] {
      if (is_photo(bytes)) return photo_tensor(bytes, input, request.photo);
      if (is_sound(bytes)) return read_sound(path, input, request.sound, inputs);
      if (is_npy(bytes)) return with_float_type(decode_npy(bytes), input.dtype);
      throw bad_usage("{}", bytes.empty() ? "the file is empty"
                                          : "not a JPEG, PNG, BMP, WAV, FLAC or .npy file");
    }));
  }
  if (!any_photo && request.photo.normalizes())
    throw bad_usage("--scale, --mean and --std apply to photos, and no input is one");
  return inputs;
}

Tensor read_array(const std::string& path) {
  const std::string bytes = read_file(path);
  if (!is_npy(bytes)) throw bad_usage("{} is not a .npy file", path);
  return naming(path, [&] { return decode_npy(bytes); });
}

std::vector<std::string> files_of(const Model& model, const std::string& path,
                                  std::vector<std::string> others) {
  others.push_back(path);
  for (const std::string& name : model.metadata().external_files)
    others.push_back(std::filesystem::path(path).replace_filename(name));
  return others;
}

}  // namespace swath::cli
