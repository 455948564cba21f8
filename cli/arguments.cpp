#include "arguments.h"

#include <CLI/CLI.hpp>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "errors.h"
#include "text.h"

namespace swath::cli {
namespace {

constexpr auto kExitCodes = R"(Examples:
  swath inspect net.onnx
  swath run net.onnx photo.jpg --labels classes.txt
  swath run --help

Exit codes:
  1  the system refused something, such as a write
  2  bad usage: an option, a missing file or an input that does not fit the model
  3  the model is malformed
  4  the model uses something that swath does not run
  5  a size is past what swath or the machine can hold
  6  compare found a difference)";

constexpr auto kRunExamples = R"(Examples:
  swath run resnet50.onnx cat.jpg --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225 \
      --labels imagenet.txt
  swath run upscaler.onnx photos/ -o enlarged/ --format png
  swath run denoiser.onnx noisy.flac -o clean.wav
  swath run net.onnx left=a.npy right=b.npy threshold=0.5 -o result.npy --json)";

constexpr auto kInspectExamples = R"(Examples:
  swath inspect net.tflite
  swath inspect detector.onnx --shape 1x3x640x640 --optimized --json)";

constexpr auto kCompareExamples = R"(Examples:
  swath compare net.onnx photo.jpg
  swath compare net.onnx input.npy --expect logits.npy --expect stem/relu=stem.npy)";

constexpr auto kBenchExamples = R"(Examples:
  swath bench resnet50.onnx --threads 1
  swath bench detector.onnx --shape image=1x3x640x640 --json)";

constexpr auto kProfileExamples = R"(Examples:
  swath profile resnet50.onnx --html profile.html
  swath profile net.onnx input.npy --trace trace.json)";

constexpr auto kStreamExamples = R"(Examples:
  swath stream effect.onnx in.wav -o out.wav
  arecord -f FLOAT_LE -r 16000 -t raw | swath stream effect.onnx - -o - | aplay -f FLOAT_LE -r 16000)";

// CLI11's own ranges spell out their huge bounds in the help and in errors.
CLI::Validator at_least(int least) {
  const auto check = [least](const std::string& text) {
    double value = 0;
    const bool fits = CLI::detail::lexical_cast(text, value) && value >= least &&
                      value <= std::numeric_limits<int>::max();
    return fits ? std::string() : fmt::format("expected {} or more, not \"{}\"", least, text);
  };
  return {check, ""};
}

void add_engine_options(CLI::App& app, Options& options) {
  std::map<std::string, Precision> precisions;
  for (const Precision each : {Precision::kHighest, Precision::kHigh, Precision::kMedium})
    precisions[precision_name(each)] = each;
  app.add_option("--threads", options.threads, "Threads to use (default: one for each core)")
      ->check(at_least(0));
  app.add_option_function<std::string>(
         "--precision",
         [&options, precisions](const std::string& name) {
           options.precision = precisions.at(name);
         },
         "Accuracy to keep (default: highest)")
      ->check(CLI::IsMember(precisions));
  app.add_option("--memory-limit", options.memory_limit,
                 "Working memory for one run, such as 200MB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true))
      ->type_name("SIZE");
  app.add_option("--outputs", options.outputs,
                 "A tensor to give in place of the file's outputs; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
}

void add_photo_options(CLI::App& app, PhotoOptions& photo) {
  const std::string group = "Photos become (pixel * scale - mean) / std";
  const auto add_per_channel = [&](const char* name, std::vector<double>& values,
                                   const char* help) {
    app.add_option(name, values, help)
        ->delimiter(',')
        ->expected(1, 3)
        ->allow_extra_args(false)
        ->type_name("R,G,B")
        ->group(group);
  };
  app.add_option("--scale", photo.scale, "For pixels from 0 to 255 (default: 1/255)")->group(group);
  add_per_channel("--mean", photo.mean, "One value, or one a channel (default: 0)");
  add_per_channel("--std", photo.deviation, "One value, or one a channel (default: 1)");
  app.add_option_function<std::string>(
         "--layout", [&photo](const std::string& name) { photo.channels_last = name == "nhwc"; },
         "Where the channels go, if the shape does not show it")
      ->transform(CLI::IsMember({"nchw", "nhwc"}, CLI::ignore_case))
      ->group(group);
  app.add_flag("--bgr", photo.is_bgr, "The model takes and gives blue first")->group(group);
}

void add_axis_option(CLI::App& app, std::optional<int>& axis) {
  app.add_option("--axis", axis,
                 "Along which time runs (default: the last that varies, or the longest)")
      ->group("Sound");
}

void add_job(CLI::App& app, Job& job) {
  app.add_option("MODEL", job.model, "An ONNX, TFLite or Circle file")->required();
  app.add_option(
         "INPUT", job.inputs.files,
         "For each input a JPEG, PNG, BMP, WAV, FLAC or .npy file, or a number to fill it with")
      ->type_name("[NAME=]FILE");
  app.add_option("--shape", job.inputs.shapes, "The shape of an input whose sizes vary")
      ->allow_extra_args(false)
      ->type_name("[NAME=]1x3x224x224");
  add_engine_options(app, job.options);
  add_photo_options(app, job.inputs.photo);
  add_axis_option(app, job.inputs.sound.axis);
  app.add_flag("--pad-or-trim", job.inputs.sound.pads_or_trims,
               "Make the end fit an input of fixed length")
      ->group("Sound");
}

void add_options(CLI::App& app, RunCommand& command) {
  app.description("Run a model on photos, sound or arrays: one, several or a folder")
      ->footer(kRunExamples);
  app.get_option("INPUT")->required();
  app.add_option("--labels", command.labels, "Class names, one to a line")->type_name("FILE");
  app.add_option("--top", command.top, "Classes to print (default with --labels: 5)")
      ->check(at_least(1));
  OutputRequest& output = command.output;
  CLI::Option* const path = app.add_option("-o,--output", output.path,
                                           "A .npy, photo or sound file, or a folder. Several "
                                           "outputs become NAME.0.npy, NAME.1.npy and so on")
                                ->type_name("PATH");
  app.add_option("--format", output.format, "Of the files in that folder (default: npy)")
      ->transform(CLI::IsMember({"npy", "png", "jpg", "bmp", "wav", "flac"}, CLI::ignore_case))
      ->needs(path);
  app.add_option("--output-range", output.range, "The values of black and white (default: 0,1)")
      ->delimiter(',')
      ->expected(2)
      ->allow_extra_args(false)
      ->type_name("BLACK,WHITE");
  app.add_option("--output-rate", output.rate, "Of sound that is written (default: the input's)")
      ->check(at_least(1));
}

void add_options(CLI::App& app, InspectCommand& command) {
  app.description("Show a model's inputs, outputs, layers and costs")->footer(kInspectExamples);
  app.add_flag("--optimized,--optimised", command.optimized,
               "Show the engine's operations in place of the file's");
}

void add_options(CLI::App& app, CompareCommand& command) {
  app.description(
         "Check results against the reference interpreter or saved ones, at each precision")
      ->footer(kCompareExamples);
  app.add_option("--expect", command.expected,
                 "A .npy file of an output or of any named tensor; may be repeated")
      ->allow_extra_args(false)
      ->type_name("[NAME=]FILE");
  app.add_option("--tolerance", command.tolerance,
                 "Of the relative L2 error (default: 1e-4, 1e-3 or 1e-1, by --precision)")
      ->check(at_least(0));
}

void add_options(CLI::App& app, BenchCommand& command) {
  app.description("Time a model, on seeded random input unless given files")
      ->footer(kBenchExamples);
  app.add_option("--seconds", command.seconds, "How long to keep running")
      ->capture_default_str()
      ->check(at_least(0));
}

void add_options(CLI::App& app, ProfileCommand& command) {
  app.description("Time each stage of a model, on seeded random input unless given files")
      ->footer(kProfileExamples);
  app.add_option("--runs", command.runs, "Runs to time")->capture_default_str()->check(at_least(1));
  app.add_option("--html", command.html, "Save one page with each stage's time and a roofline plot")
      ->type_name("FILE");
  app.add_option("--trace", command.trace, "Save the last run as a Chrome trace, for Perfetto")
      ->type_name("FILE");
}

void add_options(CLI::App& app, StreamCommand& command) {
  app.description("Stream sound through a model, a chunk at a time")->footer(kStreamExamples);
  app.add_option("MODEL", command.model, "An ONNX, TFLite or Circle file")->required();
  app.add_option("INPUT", command.input,
                 "A WAV or FLAC file, or - for raw float32 from standard input")
      ->required();
  app.add_option("-o,--output", command.output,
                 "A WAV or FLAC file for the first output, or - for raw float32")
      ->type_name("FILE");
  add_engine_options(app, command.options);
  add_axis_option(app, command.axis);
  app.add_option("--chunk", command.chunk, "Frames in each push")
      ->capture_default_str()
      ->check(CLI::Range(1, 1 << 20));
  app.add_option("--rate", command.rate, "Frames a second of raw input")
      ->capture_default_str()
      ->check(at_least(1));
}

template <typename Subcommand>
void add_subcommand(CLI::App& app, const char* name, std::optional<Command>& chosen) {
  const auto command = std::make_shared<Subcommand>();
  CLI::App& subcommand = *app.add_subcommand(name);
  if constexpr (requires { command->job; }) add_job(subcommand, command->job);
  add_options(subcommand, *command);
  subcommand.add_flag("--json", command->json, "Print the report as JSON");
  subcommand.callback([command, &chosen] { chosen = *command; });
}

}  // namespace

std::optional<Command> parse_arguments(int count, const char* const* arguments) {
  CLI::App app("Runs convolutional networks on the CPU.", "swath");
  app.footer(kExitCodes)->require_subcommand(0, 1);
  app.set_version_flag("--version", "swath " SWATH_VERSION);

  std::optional<Command> command;
  add_subcommand<RunCommand>(app, "run", command);
  add_subcommand<InspectCommand>(app, "inspect", command);
  add_subcommand<CompareCommand>(app, "compare", command);
  add_subcommand<BenchCommand>(app, "bench", command);
  add_subcommand<ProfileCommand>(app, "profile", command);
  add_subcommand<StreamCommand>(app, "stream", command);
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw bad_usage("{} (see --help)", error.what());
  }
  if (!command)
    throw bad_usage("choose run, inspect, compare, bench, profile or stream (see --help)");
  return command;
}

}  // namespace swath::cli
