// Follows rows backwards through consecutive steps: what must each compute, so that the last can
// compute the rows that are asked for?
#pragma once

#include <span>
#include <vector>

#include "schedule/rows.h"

namespace swath::schedule {

// A region, and how its last step's output is cut into tasks and their bands.
struct RegionShape {
  static constexpr int kByRows = -1;

  Range steps;
  int axis = kByRows;  // Only a region of one step is cut along another axis.
  int64_t tasks = 1;
  int64_t strips = 1;          // Of columns, in each task.
  int64_t bands = 1;           // In each strip.
  std::vector<double> cycles;  // Predicted, by step.
};

// The part of a region's output that one task computes.
struct Share {
  Range rows;
  runtime::Box within;
};

class Tracer {
 public:
  // The plan's steps must stay as they are.
  explicit Tracer(const runtime::Plan& plan);

  const runtime::Plan& plan() const { return plan_; }
  const Rows& rows(int64_t step) const { return rows_[step]; }

  // Whether nothing but the last step's output is needed after these steps, and the others' can be
  // held in windows.
  bool can_fuse(Range steps) const;

  // Whether a buffer exists only within `steps`, which can be fused.
  bool is_inside(int buffer, Range steps) const {
    return buffer != plan_.steps[steps.end - 1].output.buffer &&
           steps.contains(uses_[buffer].begin) &&
           plan_.buffers[buffer].home >= runtime::Buffer::Home::kArena;
  }

  Share share(const RegionShape& shape, int64_t task) const;

  // The rows of each step, from the first, which stay valid until the next call.
  std::span<const Range> trace(Range steps, Range last_rows);

 private:
  const runtime::Plan& plan_;
  std::vector<Rows> rows_;
  std::vector<Range> uses_;    // By buffer: the steps from the first to the last that touch it.
  std::vector<Range> needed_;  // By buffer, during a trace.
  std::vector<Range> traced_;
};

}  // namespace swath::schedule
