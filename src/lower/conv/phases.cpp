#include "lower/conv/phases.h"

#include <numeric>

namespace swath::lower {
namespace {

// Taps this far apart write the same phase.
int64_t tap_step(const ir::WindowAxis& axis) {
  return axis.stride / std::gcd(axis.stride, axis.dilation);
}

int64_t taps_from(const ir::WindowAxis& axis, int64_t first) {
  return ceil_div(axis.taps - first, tap_step(axis));
}

// The first tap of each class.
Box first_taps(const ir::Window& window) {
  Shape counts;
  for (const ir::WindowAxis& axis : window) counts.push_back(std::min(axis.taps, tap_step(axis)));
  return Box(counts);
}

std::optional<int64_t> first_tap_writing(const ir::WindowAxis& axis, int64_t output) {
  for (int64_t tap = 0; tap < std::min(axis.taps, tap_step(axis)); ++tap) {
    if ((output - axis.position(0, tap)) % axis.stride == 0) return tap;
  }
  return std::nullopt;
}

// The window of the outputs from `first_output` on, which `first_tap` writes.
ir::WindowAxis phase_window(const ir::WindowAxis& axis, int64_t first_output, int64_t first_tap) {
  ir::WindowAxis window{.taps = taps_from(axis, first_tap),
                        .dilation = axis.dilation * tap_step(axis) / axis.stride};
  const int64_t last_input = (first_output - axis.position(0, first_tap)) / axis.stride;
  window.pad_begin = window.span() - 1 - last_input;
  return window;
}

class TransposedConv final : public ConvAlgorithm {
 public:
  TransposedConv(Geometry geometry, const PhaseAlgorithm& make_phase)
      : geometry_(std::move(geometry)) {
    Box firsts = geometry_.taps();
    for (int axis = 1; axis < firsts.rank(); ++axis) {
      firsts[axis] = {0, std::min(stride(axis), geometry_.output[axis])};
    }
    firsts.for_each_index([&](const Index& first) { add_phase(first, make_phase); });
  }

  std::string name() const override { return "transposed, " + phases_.front().algorithm->name(); }

  int64_t grain(int axis) const override {
    int64_t grain = 1;
    for (const Phase& phase : phases_) grain = std::lcm(grain, phase.algorithm->grain(axis));
    return axis == 0 || axis == geometry_.channel_axis() ? grain : grain * stride(axis);
  }

  Box footprint(const Box& box) const override {
    Box result = box;
    for (int axis = 0; axis < box.rank(); ++axis) result[axis] = {};
    for_each_part(box, [&](const Phase& phase, const Box& part) {
      const Box read = phase.algorithm->footprint(part);
      for (int axis = 0; axis < box.rank(); ++axis) result[axis] = result[axis].hull(read[axis]);
    });
    return result;
  }

  Work work(const Box& box) const override {
    Work work;
    for_each_part(
        box, [&](const Phase& phase, const Box& part) { work += phase.algorithm->work(part); });
    return work;
  }

  void reserve(const Box& box, Scratch& scratch) const override {
    const Scratch before = scratch;
    for_each_part(box, [&](const Phase& phase, const Box& part) {
      Scratch after = before;
      phase.algorithm->reserve(part, after);
      if (after.used() > scratch.used()) scratch = after;
    });
  }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    for_each_part(box, [&](const Phase& phase, const Box& part) {
      ConvOperands strided = operands;
      for (Layout* const layout : {&strided.output.layout, &strided.residual.layout}) {
        for (int axis = 1; axis < geometry_.channel_axis(); ++axis) {
          *layout = layout->sliced(axis, phase.first[axis], phase.shape[axis], stride(axis));
        }
      }
      phase.algorithm->run(part, strided, scratch);
    });
  }

 private:
  struct Phase {
    Index first;  // Its first output.
    Shape shape;
    std::unique_ptr<ConvAlgorithm> algorithm;
  };

  int64_t stride(int axis) const { return geometry_.along(axis).stride; }

  void add_phase(const Index& first, const PhaseAlgorithm& make_phase) {
    const Box classes = first_taps(geometry_.window);
    Geometry phase = geometry_;
    Index tap_class{};
    bool has_taps = true;
    for (int axis = 1; axis < geometry_.channel_axis(); ++axis) {
      phase.output[axis] = ceil_div(geometry_.output[axis] - first[axis], stride(axis));
      const std::optional<int64_t> tap = first_tap_writing(geometry_.along(axis), first[axis]);
      has_taps = has_taps && tap;
      tap_class[axis - 1] = tap.value_or(0);
      ir::WindowAxis& window = phase.window[axis - 1];
      window = tap ? phase_window(window, first[axis], *tap) : ir::WindowAxis{.taps = 0};
      window.pad_end = window.footprint({0, phase.output[axis]}).end - phase.input[axis];
    }
    const int64_t index = has_taps ? Layout::holding(classes).offset_of(tap_class) : classes.size();
    phases_.push_back({first, phase.output, make_phase(phase, static_cast<std::size_t>(index))});
  }

  // Calls `visit(phase, part)` with each phase's share of `box`, under the phase's own indices.
  template <typename Visit>
  void for_each_part(const Box& box, const Visit& visit) const {
    for (const Phase& phase : phases_) {
      Box part = box;
      for (int axis = 1; axis < geometry_.channel_axis(); ++axis) {
        part[axis] = {ceil_div(box[axis].begin - phase.first[axis], stride(axis)),
                      ceil_div(box[axis].end - phase.first[axis], stride(axis))};
      }
      if (part.size() > 0) visit(phase, part);
    }
  }

  Geometry geometry_;
  std::vector<Phase> phases_;
};

}  // namespace

std::vector<Layout> tap_classes(const ir::Window& window, const Shape& weights) {
  std::vector<Layout> classes;
  first_taps(window).for_each_index([&](const Index& first) {
    Layout layout = Layout::dense(weights);
    for (int axis = 0; const ir::WindowAxis& along : window) {
      const int64_t taps = taps_from(along, first[axis]);
      const int64_t last = first[axis] + (taps - 1) * tap_step(along);
      layout = layout.sliced(2 + axis++, last, taps, -tap_step(along));
    }
    classes.push_back(layout);
  });
  classes.push_back(Layout::dense(weights).sliced(2, 0, 0));
  return classes;
}

std::unique_ptr<ConvAlgorithm> make_transposed(const Geometry& geometry,
                                               const PhaseAlgorithm& make_phase) {
  return std::make_unique<TransposedConv>(geometry, make_phase);
}

}  // namespace swath::lower
