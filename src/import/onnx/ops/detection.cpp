// What detectors do with their boxes. Both operators work on the tensors of a run.
#include <array>
#include <cmath>
#include <limits>

#include "import/onnx/operators.h"
#include "import/suppression.h"
#include "ir/elements.h"

namespace swath::import::onnx {
namespace {

Outputs non_max_suppression(Node& node) {
  const auto scalar = [&]<typename T>(int index, std::optional<T> fallback) {
    if (!node.has_input(index)) return fallback;
    const std::vector<T> elements = ir::widen<T>(node.known_tensor(index));
    expect_length(formatted("input {}", index), elements.size(), 1);
    return std::optional(elements.front());
  };
  const Suppression rule{*scalar(2, std::optional<int64_t>(0)), *scalar(3, std::optional(0.0F)),
                         scalar(4, std::optional<float>()), node.flag("center_point_box")};
  const Tensor boxes = node.known_tensor(0);
  const Tensor scores = node.known_tensor(1);
  const Shape& shape = scores.shape();
  if (shape.size() != 3 || boxes.shape() != Shape{shape[0], shape[2], 4}) {
    throw malformed("the boxes {} do not suit the scores {}", boxes.shape(), shape);
  }
  std::vector<int64_t> selected;
  for (int64_t image = 0; image < shape[0]; ++image) {
    for (int64_t kind = 0; kind < shape[1]; ++kind) {
      const auto own =
          scores.values<float>().subspan((image * shape[1] + kind) * shape[2], shape[2]);
      for (const int64_t box :
           rule.choose(boxes.values<float>().data() + image * shape[2] * 4, own)) {
        selected.insert(selected.end(), {image, kind, box});
      }
    }
  }
  return {node.constant(Tensor::from({std::ssize(selected) / 3, 3}, selected))};
}

// Where a region of interest is sampled along one axis.
class Samples {
 public:
  // The two elements that a sample lies between. Outside the image both have weight zero.
  struct Sample {
    std::array<int64_t, 2> places{};
    std::array<double, 2> weights{};
  };

  Samples(double start, double length, int64_t bins, int64_t per_bin, int64_t image_size) {
    const double bin = length / static_cast<double>(bins);
    per_bin_ =
        per_bin > 0 ? per_bin : std::max<int64_t>(0, ir::cast_element<int64_t>(std::ceil(bin)));
    expect_small_table(checked_multiply(bins, per_bin_));
    for (int64_t i = 0; i < bins * per_bin_; ++i) {
      const double position =
          start + (static_cast<double>(i) + 0.5) * bin / static_cast<double>(per_bin_);
      Sample& sample = samples_.emplace_back();
      if (std::isnan(position) || position < -1 || position > static_cast<double>(image_size))
        continue;
      const double inside = std::clamp(position, 0.0, static_cast<double>(image_size - 1));
      const auto below = static_cast<int64_t>(inside);
      const double fraction = inside - static_cast<double>(below);
      sample = {{below, std::min(below + 1, image_size - 1)}, {1 - fraction, fraction}};
    }
  }

  std::span<const Sample> of(int64_t bin) const {
    return std::span(samples_).subspan(bin * per_bin_, per_bin_);
  }

 private:
  int64_t per_bin_;
  std::vector<Sample> samples_;
};

// ONNX takes the maximum of the weighted corners, and not of the samples that they add up to.
double pool_bin(const double* plane, int64_t width, std::span<const Samples::Sample> rows,
                std::span<const Samples::Sample> columns, bool takes_max) {
  if (rows.empty() || columns.empty()) return 0;
  double result = takes_max ? -std::numeric_limits<double>::infinity() : 0;
  for (const Samples::Sample& row : rows) {
    for (const Samples::Sample& column : columns) {
      for (int corner = 0; corner < 4; ++corner) {
        const double term = row.weights[corner / 2] * column.weights[corner % 2] *
                            plane[row.places[corner / 2] * width + column.places[corner % 2]];
        result = takes_max ? std::max(result, term) : result + term;
      }
    }
  }
  return takes_max ? result : result / static_cast<double>(rows.size() * columns.size());
}

Outputs roi_align(Node& node) {
  const bool takes_max = node.choice<bool>("mode", {{"avg", false}, {"max", true}});
  const bool is_centred =
      node.opset() >= 16 && node.choice<bool>("coordinate_transformation_mode",
                                              {{"half_pixel", true}, {"output_half_pixel", false}});
  const int64_t height = node.positive("output_height", 1);
  const int64_t width = node.positive("output_width", 1);
  const int64_t per_bin = node.integer("sampling_ratio", 0);
  const double scale = node.real("spatial_scale", 1);
  const Tensor x = node.known_tensor(0);
  const Tensor regions = node.known_tensor(1);
  const std::vector<int64_t> images = ir::widen<int64_t>(node.known_tensor(2));
  const Shape& shape = x.shape();
  if (x.rank() != 4 || shape[2] * shape[3] == 0 ||
      regions.shape() != Shape{std::ssize(images), 4}) {
    throw malformed("the regions {} do not suit {} indices into {}", regions.shape(), images.size(),
                    shape);
  }

  const std::vector<double> planes = ir::widen<double>(x);
  const std::vector<double> corners = ir::widen<double>(regions);
  Tensor result(DType::kFloat64, {std::ssize(images), shape[1], height, width});
  double* next = result.values<double>().data();
  for (std::size_t region = 0; region < images.size(); ++region) {
    const auto samples = [&](std::size_t coordinate, int64_t bins, int64_t size) {
      const double start = corners[4 * region + coordinate] * scale;
      const double length = corners[4 * region + coordinate + 2] * scale - start;
      if (is_centred) return Samples(start - 0.5, length, bins, per_bin, size);
      return Samples(start, std::max(length, 1.0), bins, per_bin, size);
    };
    const Samples rows = samples(1, height, shape[2]);
    const Samples columns = samples(0, width, shape[3]);
    const int64_t first_plane = ir::resolve_index(images[region], shape[0]) * shape[1];
    for (int64_t plane = first_plane; plane < first_plane + shape[1]; ++plane) {
      for (int64_t bin = 0; bin < height * width; ++bin) {
        *next++ = pool_bin(&planes[plane * shape[2] * shape[3]], shape[3], rows.of(bin / width),
                           columns.of(bin % width), takes_max);
      }
    }
  }
  return {node.constant(result).cast(x.dtype())};
}

constexpr auto kDetectionOperators = std::to_array<Operator>({
    {"NonMaxSuppression", 10, non_max_suppression},
    {"RoiAlign", 10, roi_align},
});

}  // namespace

Family detection_operators() { return kDetectionOperators; }

}  // namespace swath::import::onnx
