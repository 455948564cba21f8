#include "assignment.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "errors.h"
#include "files.h"

namespace swath::cli {
namespace {

namespace fs = std::filesystem;

std::string names_of(const std::vector<TensorInfo>& inputs) {
  std::vector<std::string> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), &TensorInfo::name);
  return fmt::to_string(names);
}

struct Sorted {
  Assignment named;
  std::vector<std::string> bare;
};

Sorted sort_by_name(const std::vector<std::string>& arguments,
                    const std::vector<TensorInfo>& inputs) {
  Sorted sorted{Assignment(inputs.size())};
  for (const std::string& argument : arguments) {
    // Names and paths may both hold an equals sign, so look for the names instead of splitting.
    const auto input = std::ranges::find_if(
        inputs, [&](const TensorInfo& info) { return argument.starts_with(info.name + '='); });
    const std::size_t equals = argument.find('=');
    if (input != inputs.end()) {
      std::optional<std::string>& value = sorted.named[input - inputs.begin()];
      if (value) throw bad_usage("the input \"{}\" is given twice", input->name);
      value = argument.substr(input->name.size() + 1);
    } else if (equals == std::string::npos || fs::exists(argument)) {
      sorted.bare.push_back(argument);
    } else {
      throw bad_usage("the model has no input \"{}\"; its inputs are {}",
                      argument.substr(0, equals), names_of(inputs));
    }
  }
  return sorted;
}

bool is_vacant(const std::optional<std::string>& value) { return !value; }
bool is_folder(const std::optional<std::string>& path) { return path && fs::is_directory(*path); }

// Hidden files are passed over, such as the ._photo.jpg that macOS leaves.
std::vector<std::string> list_folder(const std::string& folder) {
  static const std::set<std::string> kKinds = {"bmp", "flac", "jpeg", "jpg", "npy", "png", "wav"};
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory() && kKinds.contains(extension_of(entry.path())) &&
        !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
  }
  if (files.empty())
    throw bad_usage("the folder {} has no {} files", folder, fmt::join(kKinds, ", "));
  std::ranges::sort(files);
  return files;
}

}  // namespace

Assignment assign(const std::vector<std::string>& arguments,
                  const std::vector<TensorInfo>& inputs) {
  auto [values, bare] = sort_by_name(arguments, inputs);
  for (const std::string& argument : bare) {
    const auto vacant = std::ranges::find_if(values, is_vacant);
    if (vacant == values.end())
      throw bad_usage("{} is one too many: the model's inputs are {}", argument, names_of(inputs));
    *vacant = argument;
  }
  return values;
}

Runs assign_runs(const std::vector<std::string>& arguments, const std::vector<TensorInfo>& inputs) {
  auto [values, sources] = sort_by_name(arguments, inputs);
  auto varying = std::ranges::find_if(values, is_vacant);
  if (sources.size() < 2 || std::ranges::count_if(values, is_vacant) != 1) {
    values = assign(arguments, inputs);
    varying = std::ranges::find_if(values, is_folder);
    if (varying == values.end()) return {{values}};
    sources = {**varying};
  }
  Runs runs{.varying_input = varying - values.begin()};
  for (const std::string& source : sources) {
    for (const std::string& file : is_folder(source) ? list_folder(source) : std::vector{source}) {
      *varying = file;
      runs.assignments.push_back(values);
    }
  }
  return runs;
}

}  // namespace swath::cli
