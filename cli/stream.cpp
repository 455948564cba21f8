// swath stream: sound through a model, a chunk at a time.
#include "swath/stream.h"

#include <algorithm>
#include <cmath>

#include "commands.h"
#include "elements.h"
#include "errors.h"
#include "json.h"
#include "sound.h"
#include "sound_tensor.h"
#include "stopwatch.h"
#include "text.h"

namespace swath::cli {
namespace {

struct Tally {
  double seconds = 0;  // Of sound.
  double milliseconds = 0;
  double slowest_push = 0;
};

void report(const StreamCommand& command, const Stream& stream, const Tally& tally, int rate) {
  std::FILE* const file = command.output == kStandardStream ? stderr : stdout;
  const double factor = tally.milliseconds / 1000 / tally.seconds;
  const double budget = 1000.0 * command.chunk / rate;
  if (command.json) {
    return fmt::print(file, "{}",
                      to_text({{"seconds", tally.seconds},
                               {"delay", stream.delay()},
                               {"real_time_factor", factor},
                               {"slowest_push_ms", tally.slowest_push},
                               {"chunk_ms", budget}}));
  }
  fmt::print(file, "Streamed {:.2f} s with a delay of {}\n", tally.seconds,
             count_of(stream.delay(), "sample"));
  fmt::print(file, "Real-time factor {:.4f}; the slowest push took {:.3f} ms of its {:.3f}\n",
             factor, tally.slowest_push, budget);
}

}  // namespace

void execute(const StreamCommand& command) {
  const Model model = load(command.model, command.options);
  if (model.inputs().size() != 1) {
    throw bad_usage("sound needs a model with one input, but this has {}. --outputs may leave one",
                    model.inputs().size());
  }
  const SoundInput raw(model.inputs()[0], command.axis, std::nullopt, true);
  Stream stream(model, raw.axis());
  SoundReader reader(command.input, {command.rate, raw.channels()});
  const auto [rate, channels] = reader.format();
  const SoundInput input(model.inputs()[0], raw.axis(), channels, true);

  std::optional<SoundWriter> writer;
  const auto write = [&, input_rate = rate](const std::vector<Tensor>& outputs) {
    if (!command.output) return;
    const Tensor output = dequantized(outputs[0], stream.outputs()[0]);
    const int axis = stream.time_axis(0);
    if (!writer) {
      std::optional<OutputFile> file;
      if (command.output != kStandardStream)
        file.emplace(*command.output, InputFiles(files_of(model, command.model, {command.input})));
      writer.emplace(file, SoundFormat{static_cast<int>(std::lround(input_rate * stream.rate(0))),
                                       static_cast<int>(count_channels(output.shape(), axis))});
    }
    writer->write(interleave(output, axis));
  };
  write(stream.push(input.tensor_of({})));

  std::vector<float> samples(int64_t{command.chunk} * channels);
  Tally tally;
  int64_t length = 0;
  while (const int64_t frames = reader.read(samples)) {
    const Tensor chunk = input.tensor_of(std::span(samples).first(frames * channels));
    const Stopwatch pushing;
    const std::vector<Tensor> outputs = stream.push(chunk);
    const double milliseconds = pushing.milliseconds();
    tally.milliseconds += milliseconds;
    tally.slowest_push = std::max(tally.slowest_push, milliseconds);
    length += frames;
    write(outputs);
  }
  if (length == 0) throw bad_usage("{} has no samples", command.input);
  tally.seconds = static_cast<double>(length) / rate;
  write(stream.flush());
  if (writer) writer->finish();
  report(command, stream, tally, rate);
}

}  // namespace swath::cli
