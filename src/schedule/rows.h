// A step's output as a sequence of rows, which is the order that regions work in.
//
// Rows run down the first spatial axis of one image after another. A matrix is one image.
#pragma once

#include "runtime/plan.h"

namespace swath::schedule {

class Rows {
 public:
  explicit Rows(const runtime::Step& step);

  Range all() const { return {0, images_ * height_}; }
  int64_t grain() const { return grain_; }

  // The first axis that lies within a row.
  int inner_axis() const { return axis_ + 1; }
  const runtime::Box& whole() const { return whole_; }

  // Whether the rows lie in memory one after another, evenly spaced.
  bool are_in_order() const { return pitch_ > 0; }

  int64_t pitch() const { return pitch_; }
  // The rows that hold any of these elements of the buffer. They must be in order.
  Range holding(Range elements) const;

  // The least range that holds `rows` and that the stage can compute.
  Range widened(Range rows) const;

  // Part `index` of `count` nearly equal ranges that the stage can compute.
  Range part(Range rows, int64_t index, int64_t count) const;

  // How many such ranges `rows` can be cut into.
  int64_t grains_in(Range rows) const { return grain_of(rows.end - 1) + 1 - grain_of(rows.begin); }

  // Calls `visit` with the fewest boxes that make up these rows of `within`.
  template <typename Visit>
  void for_each_box(Range rows, const runtime::Box& within, const Visit& visit) const {
    if (rows.empty()) return;
    if (axis_ <= 0) return visit(axis_ == 0 ? within.with(0, rows) : within);
    while (!rows.empty()) {
      const int64_t image = rows.begin / height_;
      const int64_t top = rows.begin % height_;
      const int64_t images = top == 0 ? std::max<int64_t>(1, rows.size() / height_) : 1;
      const Range part{top, std::min(height_, top + rows.size())};
      visit(within.with(0, {image, image + images}).with(1, part));
      rows.begin += images * part.size();
    }
  }

 private:
  // Grains are numbered through all images. An image's last may be short.
  int64_t grain_of(int64_t row) const {
    return row / height_ * ceil_div(height_, grain_) + row % height_ / grain_;
  }
  int64_t first_row_of(int64_t grain) const {
    const int64_t per_image = ceil_div(height_, grain_);
    return grain / per_image * height_ + grain % per_image * grain_;
  }

  runtime::Box whole_;
  int axis_ = -1;  // There is one row if the output has no axis that may be cut so.
  int64_t images_ = 1;
  int64_t height_ = 1;
  int64_t grain_ = 1;
  Range first_row_;  // In memory.
  int64_t pitch_ = 0;
};

}  // namespace swath::schedule
