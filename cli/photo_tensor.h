// Between photos and tensors. A tensor's shape gives the layout, the colours and the size.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "photo.h"
#include "swath/model.h"

namespace swath::cli {

// A pixel from 0 to 255 becomes (pixel * scale - mean) / deviation. What is unset has its default.
struct PhotoOptions {
  std::optional<double> scale;
  std::vector<double> mean;  // One value, or one for each channel.
  std::vector<double> deviation;
  std::optional<bool> channels_last;  // For a shape that does not tell.
  bool is_bgr = false;

  bool normalizes() const { return scale || !mean.empty() || !deviation.empty(); }
};

// A size that the input leaves open comes from the photo. Without a normalization, a uint8 input
// gets the plain pixels and an int8 one those less 128.
Tensor photo_tensor(std::string_view bytes, const TensorInfo& input, const PhotoOptions& options);

// `range` is empty, or the values of black and white. By default those are 0 and 1 for floats, and
// 0 and 255 for integers.
Photo tensor_photo(const Tensor& tensor, const std::string& name, const PhotoOptions& options,
                   const std::vector<double>& range);

}  // namespace swath::cli
