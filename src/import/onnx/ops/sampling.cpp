// GridSample, as a weighted sum of the pixels gathered around each point.
#include <array>

#include "base/element.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

using enum Function;

enum class Sampling : std::uint8_t { kLinear, kNearest, kCubic };
enum class Border : std::uint8_t { kZeros, kEdge, kReflection };

// One pixel's share in each point. The position is a whole number, but still a float.
struct Tap {
  Operand position;
  Operand weight;
};

struct Sampler {
  Sampling mode;
  Border border;
  bool aligns_corners;

  // From the range -1 to 1, to pixels.
  Operand to_pixels(const Operand& unit, double size) const {
    return aligns_corners ? (unit + 1) / 2 * (size - 1) : ((unit + 1) * size - 1) / 2;
  }

  Operand reflected(const Operand& position, double size) const {
    const double low = aligns_corners ? 0 : -0.5;
    const double span = aligns_corners ? size - 1 : size;
    if (span == 0) return position;
    const Operand offset = position - low;
    const Operand periods = (offset / (2 * span)).apply(kRound);
    return (offset - periods * (2 * span)).apply(kAbs) + low;
  }

  Operand inside(const Operand& position, double size) const {
    const bool reflects = border == Border::kReflection;
    return (reflects ? reflected(position, size) : position).apply(kClamp, 0, size - 1);
  }

  std::vector<Tap> taps_around(const Operand& point) const {
    if (mode == Sampling::kNearest) return {{point.apply(kRound), point.scalar(1)}};
    const Operand below = point.apply(kFloor);
    const Operand fraction = point - below;
    const Operand rest = point.scalar(1) - fraction;
    if (mode == Sampling::kLinear) return {{below, rest}, {below + 1, fraction}};

    // Keys's cubic convolution, at distances below and above one.
    constexpr double kA = -0.75;
    const auto inner = [](const Operand& d) { return (d * (kA + 2) - (kA + 3)) * d * d + 1; };
    const auto outer = [](const Operand& d) { return (((d - 5) * d + 8) * d - 4) * kA; };
    return {{below - 1, outer(fraction + 1)},
            {below, inner(fraction)},
            {below + 1, inner(rest)},
            {below + 2, outer(rest + 1)}};
  }

  // Every position in the result lies inside the axis.
  std::vector<Tap> taps(const Operand& unit, double size) const {
    Operand point = to_pixels(unit, size);
    if (border != Border::kZeros && mode != Sampling::kCubic) point = inside(point, size);
    std::vector<Tap> result = taps_around(point);
    for (auto& [position, weight] : result) {
      const Operand moved = inside(position, size);
      if (border == Border::kZeros) {
        weight = moved.apply(kEqual, position).select(weight, weight.scalar(0));
      }
      position = moved;
    }
    return result;
  }
};

Sampler read_sampler(Node& node) {
  return {node.choice<Sampling>("mode", {{"linear", Sampling::kLinear},
                                         {"bilinear", Sampling::kLinear},
                                         {"nearest", Sampling::kNearest},
                                         {"cubic", Sampling::kCubic},
                                         {"bicubic", Sampling::kCubic}}),
          node.choice<Border>("padding_mode", {{"zeros", Border::kZeros},
                                               {"border", Border::kEdge},
                                               {"reflection", Border::kReflection}}),
          node.flag("align_corners")};
}

// Sums over the taps of the spatial axes from `axis` on. `row` indexes the axes before it.
Operand blend(const Operand& pixels, const ir::Dims& sizes,
              const std::vector<std::vector<Tap>>& taps, std::size_t axis, const Operand& row) {
  if (axis == taps.size()) return pixels.gather(0, row.squeeze({row.rank() - 1}));
  std::optional<Operand> sum;
  for (const auto& [position, weight] : taps[axis]) {
    const Operand next = row * row.integer(sizes[axis]) + position.cast(DType::kInt64);
    const Operand term = blend(pixels, sizes, taps, axis + 1, next) * weight.cast(pixels.dtype());
    sum = sum ? *sum + term : term;
  }
  return *sum;
}

Outputs grid_sample(Node& node) {
  const Operand image = node.input_with_rank(0, 3);
  const Operand x = is_float(image.dtype()) ? image : image.cast(DType::kFloat64);
  const Operand grid = node.input(1);
  const ir::Dims sizes = sizes_between(x.shape(), 2, x.rank());
  const int last = x.rank() - 1;
  if (grid.rank() != x.rank() || grid.size(last) != std::ssize(sizes)) {
    throw malformed("the grid {} does not suit the data {}", grid.shape(), x.shape());
  }
  if (!ir::numbers(sizes)) throw Deferred{};

  const Sampler sampler = read_sampler(node);
  std::vector<std::vector<Tap>> taps;
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    // A point lists its coordinates from the last axis to the first.
    const Operand unit = grid.slice(last, {std::ssize(sizes) - 1 - axis, 1});
    taps.push_back(
        sampler.taps(unit.at_least_float32(), static_cast<double>(sizes[axis].number())));
  }
  const Operand pixels = x.to_channels_last().reshape({x.size(0) * ir::product(sizes), x.size(1)});
  return {
      blend(pixels, sizes, taps, 0, positions_along(x, 0)).to_channels_first().cast(image.dtype())};
}

constexpr auto kSamplingOperators = std::to_array<Operator>({
    {"GridSample", 16, grid_sample},
});

}  // namespace

Family sampling_operators() { return kSamplingOperators; }

}  // namespace swath::import::onnx
