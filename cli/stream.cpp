// swath stream: sound through a model, a chunk at a time.
#include "swath/stream.h"

#include <algorithm>
#include <cmath>

#include "commands.h"
#include "elements.h"
#include "errors.h"
#include "sound.h"
#include "stopwatch.h"
#include "text.h"

namespace swath::cli {
namespace {

// The last axis that varies, or else the longest.
int guess_time_axis(const TensorInfo& input) {
  const auto longest = std::ranges::max_element(
      input.shape.rbegin(), input.shape.rend(), {}, [](const TensorInfo::Size& size) {
        return std::holds_alternative<int64_t>(size) ? std::get<int64_t>(size) : INT64_MAX;
      });
  return static_cast<int>(input.shape.rend() - longest) - 1;
}

// A tensor seen as [before, frames, after]. Its channels are all that is not time.
struct Frames {
  Frames(const Shape& shape, int axis) : count(shape[axis]) {
    for (int i = 0; i < std::ssize(shape); ++i)
      (i < axis ? before : after) *= i == axis ? 1 : shape[i];
  }

  int64_t channels() const { return before * after; }
  // Where an element of the tensor lies among interleaved samples.
  int64_t sample_of(int64_t index) const {
    return index / after % count * channels() + index / (after * count) * after + index % after;
  }

  int64_t before = 1;
  int64_t count;
  int64_t after = 1;
};

// An open size besides time takes the sound's channels.
Shape chunk_shape(const TensorInfo& input, int axis, int channels) {
  Shape shape;
  for (const TensorInfo::Size& size : input.shape)
    shape.push_back(std::holds_alternative<int64_t>(size) ? std::get<int64_t>(size) : 1);
  shape[axis] = 0;
  for (int i = 0; i < std::ssize(shape) && Frames(shape, axis).channels() == 1; ++i) {
    if (i != axis && !std::holds_alternative<int64_t>(input.shape[i])) shape[i] = channels;
  }
  return shape;
}

}  // namespace

void execute(const StreamCommand& command) {
  const Model model = load(command.model, command.options);
  if (model.inputs().size() != 1 || model.inputs()[0].dtype != DType::kFloat32 ||
      model.inputs()[0].shape.empty()) {
    throw bad_usage("sound needs a model with one float32 input");
  }
  const TensorInfo& input = model.inputs()[0];
  const int given_axis = command.axis.value_or(guess_time_axis(input));
  Stream stream(model, given_axis);
  const int axis = given_axis < 0 ? given_axis + static_cast<int>(input.shape.size()) : given_axis;

  SoundReader reader(
      command.input,
      {command.rate, static_cast<int>(Frames(chunk_shape(input, axis, 1), axis).channels())});
  const int rate = reader.format().rate;
  const int channels = reader.format().channels;
  Shape shape = chunk_shape(input, axis, channels);
  if (Frames(shape, axis).channels() != channels) {
    throw bad_usage("{} has {}, but the model's input {} takes {}", command.input,
                    count_of(channels, "channel"), format_shape(input.shape),
                    Frames(shape, axis).channels());
  }

  std::optional<SoundWriter> writer;
  const auto write = [&](const std::vector<Tensor>& outputs) {
    if (!command.output) return;
    const Tensor output = dequantized(outputs[0], stream.outputs()[0]);
    const Frames frames(output.shape(), stream.time_axis(0));
    if (!writer) {
      const SoundFormat format{static_cast<int>(std::lround(rate * stream.rate(0))),
                               static_cast<int>(frames.channels())};
      writer.emplace(*command.output, format, std::vector{command.model, command.input});
    }
    std::vector<float> samples(output.size());
    for (int64_t i = 0; i < output.size(); ++i)
      samples[frames.sample_of(i)] = static_cast<float>(element_at(output, i));
    writer->write(samples);
  };
  write(stream.push(Tensor(DType::kFloat32, shape)));

  std::vector<float> samples(int64_t{command.chunk} * channels);
  int64_t length = 0;
  double total_milliseconds = 0;
  double slowest = 0;
  while ((shape[axis] = reader.read(samples)) > 0) {
    const Frames frames(shape, axis);
    const Tensor chunk =
        generate(DType::kFloat32, shape, [&](int64_t i) { return samples[frames.sample_of(i)]; });
    const Stopwatch pushing;
    const std::vector<Tensor> outputs = stream.push(chunk);
    const double milliseconds = pushing.milliseconds();
    total_milliseconds += milliseconds;
    slowest = std::max(slowest, milliseconds);
    length += frames.count;
    write(outputs);
  }
  if (length == 0) throw bad_usage("{} has no samples", command.input);
  write(stream.flush());
  if (writer) writer->finish();

  const double seconds = static_cast<double>(length) / rate;
  fmt::print(command.output == kStandardStream ? stderr : stdout,
             "Streamed {:.2f} s with a delay of {}\nReal-time factor {:.4f}; the slowest push took "
             "{:.3f} ms of its {:.3f}\n",
             seconds, count_of(stream.delay(), "sample"), total_milliseconds / 1000 / seconds,
             slowest, 1000.0 * command.chunk / rate);
}

}  // namespace swath::cli
