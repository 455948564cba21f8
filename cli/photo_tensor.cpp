#include "photo_tensor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <variant>

#include "elements.h"
#include "errors.h"
#include "text.h"

namespace swath::cli {
namespace {

struct Layout {
  bool channels_last = false;
  int channels = 0;
  std::optional<int64_t> height;
  std::optional<int64_t> width;
};

// Of CxHxW or HxWxC, after any batch of one. `kind` is "input" or "output".
Layout layout_of(std::string_view kind, const TensorInfo& info, std::optional<bool> channels_last) {
  std::vector<std::optional<int64_t>> sizes;
  for (const TensorInfo::Size& size : info.shape) {
    const auto* const fixed = std::get_if<int64_t>(&size);
    sizes.push_back(fixed ? std::optional(*fixed) : std::nullopt);
  }
  if (sizes.size() == 4 && sizes[0].value_or(1) == 1) sizes.erase(sizes.begin());
  const auto refusal = [&](std::string_view advice) {
    return bad_usage("the {} \"{}\" has shape {}, {}", kind, info.name, format_shape(info.shape),
                     advice);
  };
  const auto is_colours = [](std::optional<int64_t> size) { return size == 1 || size == 3; };
  if (sizes.size() != 3 || std::ranges::none_of(std::array{sizes[0], sizes[2]}, [&](auto size) {
        return !size || is_colours(size);
      }))
    throw refusal("but a photo is 1xCxHxW or 1xHxWxC, with 1 or 3 channels. Use a .npy file");

  // An input such as 1x80x200 is more often a batch of features than a grey photo.
  const bool may_be_features = kind == "input" && info.shape.size() == 3 && sizes[0] == 1;
  if (!channels_last && (is_colours(sizes[0]) == is_colours(sizes[2]) || may_be_features))
    throw refusal("which does not show where a photo's channels go. Give --layout nchw or nhwc");
  const bool is_last = channels_last.value_or(is_colours(sizes[2]));
  const int64_t channels = sizes[is_last ? 2 : 0].value_or(3);
  if (!is_colours(channels)) throw refusal("which has no 1 or 3 channels where --layout says");
  return {is_last, static_cast<int>(channels), sizes[is_last ? 0 : 1], sizes[is_last ? 1 : 2]};
}

// Calls `visit` with the index of each of a photo's values, its place in a tensor, and its channel
// there.
template <typename Visit>
void for_each_value(const Photo& photo, const Layout& layout, bool is_bgr, const Visit& visit) {
  const int64_t area = int64_t{photo.height} * photo.width;
  for (int64_t pixel = 0; pixel < area; ++pixel) {
    for (int channel = 0; channel < photo.channels; ++channel) {
      const int64_t first = pixel * photo.channels;
      visit(first + (is_bgr ? photo.channels - 1 - channel : channel),
            layout.channels_last ? first + channel : channel * area + pixel, channel);
    }
  }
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
std::function<double(double)> encoder(const TensorInfo& input, const PhotoOptions& options) {
  if (is_float(input.dtype)) return [](double real) { return real; };
  if (input.dtype != DType::kUInt8 && input.dtype != DType::kInt8) {
    throw bad_usage("the input \"{}\" takes {}, but a photo gives floats or bytes", input.name,
                    name_of(input.dtype));
  }
  const double least = input.dtype == DType::kInt8 ? INT8_MIN : 0;
  if (!options.normalizes()) return [=](double pixel) { return pixel + least; };
  if (!input.quantization) {
    throw bad_usage(
        "the input \"{}\" has no scale, so it takes plain pixels, with no --scale, --mean or --std",
        input.name);
  }
  return [&input](double real) { return quantized(real, input.dtype, *input.quantization); };
}

}  // namespace

Tensor photo_tensor(std::string_view bytes, const TensorInfo& input, const PhotoOptions& options) {
  const Layout layout = layout_of("input", input, options.channels_last);
  const int channels = layout.channels;
  const auto encode = encoder(input, options);
  const bool takes_pixels = !is_float(input.dtype) && !options.normalizes();
  const double scale = options.scale.value_or(takes_pixels ? 1 : 1.0 / 255);
  const auto mean = per_channel("--mean", options.mean, 0, channels);
  const auto deviation = per_channel("--std", options.deviation, 1, channels);
  for (int channel = 0; channel < channels; ++channel) {
    if (!std::isfinite(scale + mean[channel]) || !std::isnormal(deviation[channel])) {
      throw bad_usage("--scale, --mean and --std must be finite, and --std must not be 0");
    }
  }

  constexpr int kLevels = 256;
  const Tensor table = generate(input.dtype, {channels, kLevels}, [&](int64_t index) {
    const int64_t channel = index / kLevels;
    return encode((static_cast<double>(index % kLevels) * scale - mean[channel]) /
                  deviation[channel]);
  });

  const Photo photo = fit(decode_photo(bytes, channels), layout);
  Shape shape = layout.channels_last ? Shape{photo.height, photo.width, channels}
                                     : Shape{channels, photo.height, photo.width};
  if (input.shape.size() == 4) shape.insert(shape.begin(), 1);
  Tensor tensor(input.dtype, shape);
  const std::size_t width = size_of(input.dtype);
  const auto* const entries = static_cast<const std::byte*>(table.data());
  auto* const elements = static_cast<std::byte*>(tensor.data());
  for_each_value(photo, layout, options.is_bgr, [&](int64_t index, int64_t place, int channel) {
    std::copy_n(entries + (channel * kLevels + photo.pixels[index]) * width, width,
                elements + place * width);
  });
  return tensor;
}

Photo tensor_photo(const Tensor& tensor, const std::string& name, const PhotoOptions& options,
                   const std::vector<double>& range) {
  TensorInfo info{.name = name, .shape = {tensor.shape().begin(), tensor.shape().end()}};
  if (tensor.rank() == 2 && tensor.shape()[0] > 1) info.shape.insert(info.shape.begin(), 1);
  const Layout layout = layout_of("output", info, options.channels_last);
  if (tensor.size() == 0 || tensor.size() > INT32_MAX)
    throw bad_usage("the output \"{}\" is empty, or too large for a photo", name);
  const bool runs_to_one = is_float(tensor.dtype()) || tensor.dtype() == DType::kBool;
  const double black = range.empty() ? 0 : range[0];
  const double white = range.empty() ? (runs_to_one ? 1 : UINT8_MAX) : range[1];

  Photo photo{static_cast<int>(*layout.height), static_cast<int>(*layout.width), layout.channels,
              std::vector<uint8_t>(tensor.size())};
  int64_t strays = 0;
  for_each_value(photo, layout, options.is_bgr, [&](int64_t index, int64_t place, int /*channel*/) {
    const double share = (element_at(tensor, place) - black) / (white - black);
    photo.pixels[index] =
        static_cast<uint8_t>(std::lrint(UINT8_MAX * (share > 0 ? std::min(share, 1.0) : 0)));
    // Networks overshoot a little at sharp edges.
    strays += static_cast<int>(share < -0.1 || share > 1.1 || std::isnan(share));
  });
  if (range.empty() && strays > tensor.size() / 20) {
    throw bad_usage(
        "much of the output \"{}\" lies outside {} to {}. Give its black and white with "
        "--output-range, such as -1,1 or 0,255",
        name, black, white);
  }
  return photo;
}

}  // namespace swath::cli
