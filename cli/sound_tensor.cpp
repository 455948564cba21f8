#include "sound_tensor.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "elements.h"
#include "errors.h"
#include "text.h"

namespace swath::cli {
namespace {

bool varies(const TensorInfo::Size& size) { return !std::holds_alternative<int64_t>(size); }

int64_t product(std::span<const int64_t> sizes) {
  return std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

// A tensor seen as [before, frames, after].
struct Frames {
  Frames(const Shape& shape, int axis)
      : count(shape[axis]), after(product(std::span(shape).subspan(axis + 1))) {}

  int64_t frame_of(int64_t index) const { return index / after % count; }
  int64_t channel_of(int64_t index) const {
    return index / (after * count) * after + index % after;
  }

  int64_t count;
  int64_t after;
};

// From a sample between -1 and 1 to the input's element.
double encode(double sample, const TensorInfo& input) {
  if (is_float(input.dtype)) return sample;
  return quantized(sample, input.dtype, input.quantization.value_or(Scale{-1.0F / INT16_MIN}));
}

}  // namespace

int guess_time_axis(const std::vector<TensorInfo::Size>& shape) {
  const auto length = [](const auto& size) {
    return varies(size) ? INT64_MAX : std::get<int64_t>(size);
  };
  const auto longest = std::ranges::max_element(shape.rbegin(), shape.rend(), {}, length);
  // The batch varies in many files whose length does not.
  if (longest == shape.rend() - 1 && varies(*longest) && shape.size() > 1) {
    const int other = 1 + guess_time_axis({shape.begin() + 1, shape.end()});
    if (length(shape[other]) > 2) return other;
  }
  return static_cast<int>(shape.rend() - longest) - 1;
}

SoundInput::SoundInput(const TensorInfo& input, std::optional<int> axis,
                       std::optional<int> channels, bool keeps_channels)
    : input_(input), axis_(axis.value_or(guess_time_axis(input.shape))) {
  const int rank = static_cast<int>(input.shape.size());
  if (axis_ < -rank || axis_ >= rank) {
    throw bad_usage("the input \"{}\" has shape {}, with no such --axis for time", input.name,
                    format_shape(input.shape));
  }
  if (axis_ < 0) axis_ += rank;
  if (!is_float(input.dtype) && input.dtype != DType::kInt16 && !input.quantization) {
    throw bad_usage("the input \"{}\" takes {}, but sound gives floats or int16", input.name,
                    name_of(input.dtype));
  }
  for (const auto& size : input.shape) shape_.push_back(varies(size) ? 1 : std::get<int64_t>(size));
  shape_[axis_] = 1;
  channels_ = channels.value_or(static_cast<int>(product(shape_)));
  for (int i = rank - 1; i >= (keeps_channels ? 0 : 1) && product(shape_) == 1; --i) {
    if (i != axis_ && varies(input.shape[i])) shape_[i] = channels_;
  }
  const int64_t taken = product(shape_);
  if (taken == channels_ || taken == 1 || (taken == 2 && channels_ == 1)) return;
  throw bad_usage(
      "the sound has {}, but the input \"{}\" of shape {} takes {} values a frame. Give --axis if "
      "time is not axis {}, or else its features as a .npy file",
      count_of(channels_, "channel"), input.name, format_shape(input.shape), taken, axis_);
}

std::optional<int64_t> SoundInput::fixed_frames() const {
  if (varies(input_.shape[axis_])) return std::nullopt;
  return std::get<int64_t>(input_.shape[axis_]);
}

Tensor SoundInput::tensor_of(std::span<const float> samples) const {
  const bool mixes = product(shape_) != channels_;
  Shape shape = shape_;
  shape[axis_] = std::ssize(samples) / channels_;
  const Frames frames(shape, axis_);
  return generate(input_.dtype, shape, [&](int64_t index) {
    const std::span frame = samples.subspan(frames.frame_of(index) * channels_, channels_);
    return encode(mixes ? std::reduce(frame.begin(), frame.end(), 0.0) / channels_
                        : frame[frames.channel_of(index)],
                  input_);
  });
}

int64_t count_channels(const Shape& shape, int axis) {
  return product(std::span(shape).first(axis)) * product(std::span(shape).subspan(axis + 1));
}

std::vector<float> interleave(const Tensor& tensor, int axis) {
  const Frames frames(tensor.shape(), axis);
  const int64_t channels = count_channels(tensor.shape(), axis);
  const double scale = tensor.dtype() == DType::kInt16 ? -1.0 / INT16_MIN : 1;
  std::vector<float> samples(tensor.size());
  for (int64_t i = 0; i < tensor.size(); ++i) {
    samples[frames.frame_of(i) * channels + frames.channel_of(i)] =
        static_cast<float>(element_at(tensor, i) * scale);
  }
  return samples;
}

}  // namespace swath::cli
