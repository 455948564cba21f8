#include "schedule/rows.h"

namespace swath::schedule {
namespace {

// Where rows lie side by side in an input, as in a transposition, a band takes whole cache lines.
int64_t grain_along(const runtime::Step& step, int axis) {
  const auto crosses = [&](const runtime::Location& input) {
    const runtime::Layout& layout = input.layout;
    return layout.rank == step.output.layout.rank && layout.strides[axis] == 1 &&
           !layout.has_adjacent_channels();
  };
  const int64_t grain = step.stage->grain(axis);
  return grain == 1 && std::ranges::any_of(step.inputs, crosses) ? kAlignment / sizeof(float)
                                                                 : grain;
}

}  // namespace

Rows::Rows(const runtime::Step& step) : whole_(step.output.layout.shape()) {
  const runtime::Layout& layout = step.output.layout;
  if (layout.rank >= 2 && step.stage->grain(0) == 1) {
    axis_ = layout.rank == 2 ? 0 : 1;
    images_ = axis_ == 1 ? layout.sizes[0] : 1;
    height_ = layout.sizes[axis_];
    grain_ = std::min(height_, grain_along(step, axis_));
  }
  for_each_box({0, 1}, whole_, [&](const runtime::Box& box) { first_row_ = layout.extent(box); });
  if (all().size() == 1) {
    pitch_ = first_row_.size();
    return;
  }
  const int64_t pitch = layout.strides[height_ > 1 ? axis_ : 0];
  const bool is_even = images_ == 1 || layout.strides[0] == height_ * pitch;
  if (is_even && pitch >= first_row_.size()) pitch_ = pitch;
}

Range Rows::holding(Range elements) const {
  if (elements.empty()) return {};
  return all().intersect({floor_div(elements.begin - first_row_.end, pitch_) + 1,
                          ceil_div(elements.end - first_row_.begin, pitch_)});
}

Range Rows::widened(Range rows) const {
  if (rows.empty()) return {};
  if (grain_ == 1) return rows;
  return {first_row_of(grain_of(rows.begin)), first_row_of(grain_of(rows.end - 1) + 1)};
}

Range Rows::part(Range rows, int64_t index, int64_t count) const {
  const Range grains = Range{grain_of(rows.begin), grain_of(rows.end - 1) + 1}.part(index, count);
  return {first_row_of(grains.begin), first_row_of(grains.end)};
}

}  // namespace swath::schedule
