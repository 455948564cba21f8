// Between interleaved samples and tensors.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "swath/model.h"

namespace swath::cli {

// The last axis that varies, or else the longest.
int guess_time_axis(const std::vector<TensorInfo::Size>& shape);

// How sound with some number of channels fills a model's input. A model of one channel gets their
// mean, and one of two gets mono sound in both.
class SoundInput {
 public:
  // With `keeps_channels`, they go side by side along an axis that varies, even the batch's.
  SoundInput(const TensorInfo& input, std::optional<int> axis, std::optional<int> channels,
             bool keeps_channels);

  int axis() const { return axis_; }
  int channels() const { return channels_; }
  std::optional<int64_t> fixed_frames() const;

  Tensor tensor_of(std::span<const float> samples) const;

 private:
  TensorInfo input_;
  int axis_;
  int channels_ = 1;  // Of the sound.
  Shape shape_;       // For one frame.
};

// All that is not time counts as channels.
int64_t count_channels(const Shape& shape, int axis);
std::vector<float> interleave(const Tensor& tensor, int axis);

}  // namespace swath::cli
