#include "import/resample.h"

#include <algorithm>
#include <cmath>

#include "base/element.h"
#include "base/errors.h"

namespace swath::import {
namespace {

// Keys's cubic convolution, or with no coefficient a triangle.
double weight_at(double distance, std::optional<double> cubic_coefficient) {
  const double d = std::abs(distance);
  if (!cubic_coefficient) return std::max(0.0, 1 - d);
  const double a = *cubic_coefficient;
  if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

double nearest(double coordinate, ir::Resize::Rounding rounding) {
  using enum ir::Resize::Rounding;
  if (rounding == kHalfDown) return std::ceil(coordinate - 0.5);
  if (rounding == kHalfUp) return std::floor(coordinate + 0.5);
  return rounding == kFloor ? std::floor(coordinate) : std::ceil(coordinate);
}

class Resampler {
 public:
  Resampler(const Operand& x, int axis, const Grid& grid)
      : x_(x), axis_(axis), grid_(grid), last_(static_cast<double>(x.size(axis).number() - 1)) {}

  Operand take_nearest(ir::Resize::Rounding rounding) const {
    std::vector<int64_t> sources;
    for (int64_t i = 0; i < grid_.size; ++i) {
      sources.push_back(inside(nearest(coordinate(i), rounding)));
    }
    return x_.gather(axis_, x_.table({grid_.size}, sources));
  }

  Operand interpolate(const Filter& filter) const {
    if (!is_float(x_.dtype())) throw unsupported("this filter is not supported on integers");
    const double radius = std::ceil((filter.cubic_coefficient ? 2 : 1) * filter.stretch);
    const auto taps = static_cast<int64_t>(2 * radius);
    expect_small_table(checked_multiply(grid_.size, taps));
    std::vector<int64_t> sources;
    std::vector<double> weights;
    for (int64_t i = 0; i < grid_.size; ++i) {
      double total = 0;
      for (int64_t tap = 0; tap < taps; ++tap) {
        const double source = std::floor(coordinate(i)) - radius + 1 + static_cast<double>(tap);
        const double distance = (source - coordinate(i)) / filter.stretch;
        const bool counts = !filter.excludes_outside || !is_outside(source);
        sources.push_back(inside(source));
        weights.push_back(counts ? weight_at(distance, filter.cubic_coefficient) : 0);
        total += weights.back();
      }
      for (double& weight : std::span(weights).last(taps)) weight /= total;
    }
    const Operand factors = x_.table({grid_.size, taps}, weights).cast(x_.dtype());
    const Operand terms = x_.gather(axis_, x_.table({grid_.size, taps}, sources)) * along(factors);
    return terms.reduce(ir::Reduce::Kind::kSum, {axis_ + 1}).squeeze({axis_ + 1});
  }

  Operand fill_outside(const Operand& y, double value) const {
    std::vector<bool> mask;
    for (int64_t i = 0; i < grid_.size; ++i) mask.push_back(is_outside(coordinate(i)));
    return along(y.table({grid_.size}, mask)).select(y.scalar(value), y);
  }

 private:
  // Rounded to float32, so that one which is meant to be a tie or an edge is exactly that.
  double coordinate(int64_t i) const {
    return static_cast<float>(grid_.start + grid_.step * static_cast<double>(i));
  }

  bool is_outside(double position) const { return position < 0 || position > last_; }

  int64_t inside(double position) const {
    return static_cast<int64_t>(std::clamp(position, 0.0, last_));
  }

  // Gives `table` an axis of size one for each that follows the resampled one.
  Operand along(const Operand& table) const {
    return table.unsqueeze(axis_range(table.rank(), table.rank() + x_.rank() - axis_ - 1));
  }

  Operand x_;
  int axis_;
  Grid grid_;
  double last_;
};

}  // namespace

Operand resample(const Operand& x, int axis, const Grid& grid, const Filter& filter) {
  if (x.size(axis) == 0 || grid.size < 1 || !std::isfinite(grid.start + grid.step)) {
    throw malformed("axis {} of {} cannot be resampled to {} elements", axis, x.shape(), grid.size);
  }
  expect_small_table(grid.size);
  const Resampler resampler(x, axis, grid);
  const Operand y = filter.mode == ir::Resize::Mode::kNearest
                        ? resampler.take_nearest(filter.rounding)
                        : resampler.interpolate(filter);
  return filter.outside_value ? resampler.fill_outside(y, *filter.outside_value) : y;
}

}  // namespace swath::import
