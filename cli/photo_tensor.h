// Turns a photo into a model's input. The input's shape gives the layout, the colours and the size.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "swath/model.h"

namespace swath::cli {

// A pixel from 0 to 255 becomes (pixel * scale - mean) / deviation. What is unset has its default.
struct Normalization {
  std::optional<double> scale;
  std::vector<double> mean;  // One value, or one for each channel.
  std::vector<double> deviation;

  bool is_default() const { return !scale && mean.empty() && deviation.empty(); }
};

// A size that the input leaves open comes from the photo. Without a normalization, a uint8 input
// gets the plain pixels and an int8 one those less 128.
Tensor photo_tensor(std::string_view bytes, const TensorInfo& input,
                    const Normalization& normalization);

}  // namespace swath::cli
