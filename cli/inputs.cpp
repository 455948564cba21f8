#include "inputs.h"

#include <algorithm>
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
#include "text.h"

namespace swath::cli {
namespace {

std::string names_of(const std::vector<TensorInfo>& inputs) {
  std::vector<std::string> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), &TensorInfo::name);
  return fmt::to_string(names);
}

// Returns the value that `arguments` give to each input.
std::vector<std::optional<std::string>> assign(const std::vector<std::string>& arguments,
                                               const std::vector<TensorInfo>& inputs) {
  std::vector<std::optional<std::string>> values(inputs.size());
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    // Names and paths may both hold an equals sign, so look for the names instead of splitting.
    const auto input = std::ranges::find_if(
        inputs, [&](const TensorInfo& info) { return argument.starts_with(info.name + '='); });
    const std::size_t equals = argument.find('=');
    if (input != inputs.end()) {
      std::optional<std::string>& value = values[input - inputs.begin()];
      if (value) throw bad_usage("the input \"{}\" is given twice", input->name);
      value = argument.substr(input->name.size() + 1);
    } else if (equals == std::string::npos || std::filesystem::exists(argument)) {
      unnamed.push_back(argument);
    } else {
      throw bad_usage("the model has no input \"{}\"; its inputs are {}",
                      argument.substr(0, equals), names_of(inputs));
    }
  }
  for (const std::string& argument : unnamed) {
    const auto vacant = std::ranges::find_if(values, [](const auto& value) { return !value; });
    if (vacant == values.end()) {
      throw bad_usage("{} is one too many: the model's inputs are {}", argument, names_of(inputs));
    }
    *vacant = argument;
  }
  return values;
}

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

Tensor decode(const std::string& path, std::string_view bytes, const TensorInfo& input,
              const Normalization& normalization) try {
  if (is_photo(bytes)) return photo_tensor(bytes, input, normalization);
  if (is_npy(bytes)) return with_float_type(decode_npy(bytes), input.dtype);
  throw bad_usage("{}", bytes.empty() ? "the file is empty" : "not a JPEG, PNG, BMP or .npy file");
} catch (const Error& error) {
  throw bad_usage("{}: {}", path, error.what());
}

}  // namespace

Inputs make_inputs(const Model& model, const InputRequest& request, IfMissing if_missing) {
  const auto paths = assign(request.files, model.inputs());
  const auto shapes = assign(request.shapes, model.inputs());
  std::mt19937 random;  // Its default seed makes every invocation alike.
  bool any_photo = false;

  Inputs inputs;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    TensorInfo input = model.inputs()[i];
    const std::optional<std::string>& shape = shapes[i];
    if (shape) input.shape = parse_shape(*shape);

    if (const std::optional<std::string>& path = paths[i]) {
      const std::string bytes = read_file(*path);
      if (shape && is_npy(bytes)) throw bad_usage("{} has its own shape: drop --shape", *path);
      any_photo |= is_photo(bytes);
      inputs.tensors.push_back(decode(*path, bytes, input, request.normalization));
      inputs.paths.push_back(*path);
    } else if (if_missing == IfMissing::kUseNoise) {
      inputs.tensors.push_back(noise(input, random));
    } else {
      throw bad_usage("the input \"{0}\" has no file; give it one with {0}=FILE", input.name);
    }
  }
  if (!any_photo && !request.normalization.is_default()) {
    throw bad_usage("--scale, --mean and --std apply to photos, and no input is one");
  }
  return inputs;
}

}  // namespace swath::cli
