#include "photo_tensor.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "elements.h"
#include "errors.h"
#include "photo.h"
#include "text.h"

namespace swath::cli {
namespace {

struct Layout {
  bool channels_last = false;
  int channels = 0;
  std::optional<int64_t> height;
  std::optional<int64_t> width;
};

Layout layout_of(const TensorInfo& input) {
  const auto fixed = [&](int axis) {
    const auto* size = std::get_if<int64_t>(&input.shape[axis]);
    return size ? std::optional(*size) : std::nullopt;
  };
  if (input.shape.size() == 4 && fixed(0).value_or(1) == 1) {
    for (const int channels : {3, 1}) {
      if (fixed(1) == channels) return {false, channels, fixed(2), fixed(3)};
      if (fixed(3) == channels) return {true, channels, fixed(1), fixed(2)};
    }
  }
  throw bad_usage(
      "the input \"{}\" has shape {}, but a photo needs 1xCxHxW or 1xHxWxC with 1 or 3 channels. "
      "Give --shape if its sizes vary, or else a .npy file",
      input.name, format_shape(input.shape));
}

// A side that the layout leaves open keeps the photo's proportions.
Photo fit(const Photo& photo, const Layout& layout) {
  double zoom = 1;
  if (layout.height) zoom = static_cast<double>(*layout.height) / photo.height;
  if (layout.width) zoom = static_cast<double>(*layout.width) / photo.width;
  const auto zoomed = [&](int size) { return std::max<int64_t>(1, std::llround(size * zoom)); };
  return resize(photo, layout.height.value_or(zoomed(photo.height)),
                layout.width.value_or(zoomed(photo.width)));
}

std::vector<double> per_channel(std::string_view option, std::vector<double> values,
                                double fallback, int channels) {
  if (values.size() <= 1) values.resize(channels, values.empty() ? fallback : double{values[0]});
  if (std::ssize(values) != channels) {
    throw bad_usage("{} has {} values, but the model takes {}", option, values.size(),
                    count_of(channels, "channel"));
  }
  return values;
}

// From a pixel, or with a normalization from its real value, to the input's element.
std::function<double(double)> encoder(const TensorInfo& input, const Normalization& normalization) {
  if (is_float(input.dtype)) return [](double real) { return real; };
  if (input.dtype != DType::kUInt8 && input.dtype != DType::kInt8) {
    throw bad_usage("the input \"{}\" takes {}, but a photo gives floats or bytes", input.name,
                    name_of(input.dtype));
  }
  const double least = input.dtype == DType::kInt8 ? INT8_MIN : 0;
  if (normalization.is_default()) return [=](double pixel) { return pixel + least; };
  if (!input.quantization) {
    throw bad_usage(
        "the input \"{}\" has no scale, so it takes plain pixels, with no --scale, --mean or --std",
        input.name);
  }
  return [=, by = *input.quantization](double real) {
    return std::fmin(std::fmax(std::round(real / by.scale) + by.zero_point, least),
                     least + UINT8_MAX);
  };
}

}  // namespace

Tensor photo_tensor(std::string_view bytes, const TensorInfo& input,
                    const Normalization& normalization) {
  const Layout layout = layout_of(input);
  const int channels = layout.channels;
  const auto encode = encoder(input, normalization);
  const bool takes_pixels = !is_float(input.dtype) && normalization.is_default();
  const double scale = normalization.scale.value_or(takes_pixels ? 1 : 1.0 / 255);
  const auto mean = per_channel("--mean", normalization.mean, 0, channels);
  const auto deviation = per_channel("--std", normalization.deviation, 1, channels);
  for (int channel = 0; channel < channels; ++channel) {
    if (!std::isfinite(scale + mean[channel]) || !std::isnormal(deviation[channel])) {
      throw bad_usage("--scale, --mean and --std must be finite, and --std must not be 0");
    }
  }

  const Photo photo = fit(decode_photo(bytes, channels), layout);
  const int64_t area = int64_t{photo.height} * photo.width;
  const Shape shape = layout.channels_last ? Shape{1, photo.height, photo.width, channels}
                                           : Shape{1, channels, photo.height, photo.width};
  return generate(input.dtype, shape, [&](int64_t index) {
    const int64_t channel = layout.channels_last ? index % channels : index / area;
    const int64_t pixel = layout.channels_last ? index / channels : index % area;
    return encode((photo.pixels[pixel * channels + channel] * scale - mean[channel]) /
                  deviation[channel]);
  });
}

}  // namespace swath::cli
