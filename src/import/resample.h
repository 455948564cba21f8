// Resampling by a table of taps, for the filters and mappings that the core Resize lacks: each
// output is a weighted sum of gathered inputs. The table needs an axis whose size is a number.
#pragma once

#include <optional>

#include "import/operand.h"

namespace swath::import {

struct Filter {
  ir::Resize::Mode mode = ir::Resize::Mode::kLinear;
  ir::Resize::Rounding rounding = ir::Resize::Rounding::kHalfDown;  // For kNearest.
  std::optional<double> cubic_coefficient;  // Makes a filter that is not kNearest cubic.
  double stretch = 1;                       // Widens the filter, against aliasing.
  bool excludes_outside = false;            // Otherwise taps outside the input read its edge.
  std::optional<double> outside_value;      // For outputs that lie outside the input themselves.
};

// Output i lies at `start + i * step` in the input.
struct Grid {
  int64_t size = 0;
  double start = 0;
  double step = 1;
};

Operand resample(const Operand& x, int axis, const Grid& grid, const Filter& filter);

}  // namespace swath::import
