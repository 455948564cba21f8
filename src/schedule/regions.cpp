#include "schedule/regions.h"

#include <limits>
#include <numeric>

#include "lower/cost_model.h"
#include "schedule/strips.h"

namespace swath::schedule {
namespace {

using lower::CostModel;
using runtime::Box;
using runtime::Work;

// Longer regions rarely fit the cache, and planning takes time in proportion to this.
constexpr int64_t kMaxSteps = 8;
// To save memory, a region may span a whole network, with its skip connections in windows.
constexpr int64_t kMaxFrugalSteps = 256;
// A strip goes in bands of so many rows, which take about so many times the cache's budget. Any
// one step then still works within the cache, and the edges are a small share.
constexpr int64_t kStripRows = 4;
constexpr double kStripBudgets = 1.25;
// Narrower ones would spend too much on their edges.
constexpr int64_t kLeastColumns = 48;

// A band of fewer pixels leaves a kernel's tile part empty. One of the usual many hides its setup.
constexpr int64_t kFewestPixels = 6;
constexpr int64_t kUsualPixels = 216;

struct Candidate {
  RegionShape shape;
  double cycles = std::numeric_limits<double>::infinity();
};

// What a region does for some rows of its output.
struct Load {
  std::vector<Work> work;  // By step.
  double weight_bytes = 0;
  double inner_bytes = 0;  // Of the tensors that exist only inside.
  double outer_bytes = 0;

  double tensor_bytes() const { return inner_bytes + outer_bytes; }
};

class Chooser {
 public:
  Chooser(Tracer& tracer, const lower::Target& target, int threads,
          std::optional<int64_t> frugal_rows)
      : tracer_(tracer),
        plan_(tracer.plan()),
        target_(target),
        model_(target.caches),
        threads_(threads),
        is_frugal_(frugal_rows.has_value()),
        band_rows_(frugal_rows ? frugal_rows : target.forced.band_rows) {}

  // The best cut of the first `end` steps is the best of fewer, and one more region.
  std::vector<RegionShape> run() {
    const int64_t count = std::ssize(plan_.steps);
    std::vector<Candidate> best(count + 1);
    best[0].cycles = 0;
    for (int64_t end = 1; end <= count; ++end) {
      for (int64_t begin = end - 1;
           begin >= std::max<int64_t>(0, end - (is_frugal_ ? kMaxFrugalSteps : kMaxSteps));
           --begin) {
        // A step of one band would have all that comes before it computed at once.
        if (is_frugal_ && begin < end - 1 && is_one_band(begin + 1) && !is_one_band(begin)) break;
        if (begin < end - 1 && !tracer_.can_fuse({begin, end})) continue;
        Candidate candidate = is_frugal_
                                  ? Candidate{{.steps = {begin, end}}, 1 + arena_bytes(end - 1)}
                                  : best_shape({begin, end});
        if (target_.forced.band_rows && !is_frugal_) candidate.cycles = 1;
        candidate.cycles += best[begin].cycles + CostModel::holding_cycles(arena_bytes(end - 1));
        if (candidate.cycles < best[end].cycles) best[end] = std::move(candidate);
      }
    }
    std::vector<RegionShape> shapes;
    for (int64_t end = count; end > 0; end = shapes.back().steps.begin) {
      shapes.push_back(is_frugal_ ? best_shape(best[end].shape.steps).shape
                                  : std::move(best[end].shape));
    }
    std::ranges::reverse(shapes);
    return shapes;
  }

 private:
  bool is_one_band(int64_t step) const {
    return tracer_.rows(step).grains_in(tracer_.rows(step).all()) == 1;
  }

  double arena_bytes(int64_t step) const {
    const runtime::Buffer& buffer = plan_.buffers[plan_.steps[step].output.buffer];
    return buffer.home == runtime::Buffer::Home::kArena
               ? static_cast<double>(buffer.elements * buffer.element_bytes)
               : 0;
  }

  Candidate best_shape(Range steps) {
    const Rows& rows = tracer_.rows(steps.end - 1);
    // On one thread, steps whose tensors share the cache anyway gain nothing from a region.
    const bool gains = steps.size() == 1 || band_rows_ || !are_small(steps);
    Candidate best = gains ? estimate({.steps = steps}) : Candidate{};
    const auto consider = [&](int axis, int64_t grains) {
      // Few threads may be best where there are many, and the work is small.
      for (int64_t tasks = std::min<int64_t>(threads_, grains); tasks > 1; tasks /= 2) {
        Candidate other = estimate({.steps = steps, .axis = axis, .tasks = tasks});
        if (other.cycles < best.cycles || (band_rows_ && best.shape.tasks == 1)) {
          best = std::move(other);
        }
      }
    };
    consider(RegionShape::kByRows, rows.grains_in(rows.all()));
    if (steps.size() > 1) return best;
    for (int axis = rows.inner_axis(); axis < rows.whole().rank(); ++axis) {
      consider(axis,
               ceil_div(rows.whole()[axis].size(), plan_.steps[steps.begin].stage->grain(axis)));
    }
    return best;
  }

  bool are_small(Range steps) const {
    double bytes = 0;
    for (const runtime::Step& step : std::span(plan_.steps).subspan(steps.begin, steps.size())) {
      const runtime::Buffer& buffer = plan_.buffers[step.output.buffer];
      bytes = std::max(bytes, static_cast<double>(buffer.elements * buffer.element_bytes));
    }
    return 3 * bytes <= budget();
  }

  // A region whose rows are too long goes in strips, of which the middle one stands for each.
  Candidate estimate(RegionShape shape) {
    const Share share = largest_share(shape);
    shape.strips = count_strips(shape, share);
    const std::vector<Box> within =
        trace_strip(tracer_, shape.steps, share.within, shape.strips / 2, shape.strips);
    const Load task = load_of(shape.steps, share.rows, within);
    const Load band = choose_bands(shape, share, within, task);
    const auto bands = static_cast<double>(shape.bands);
    const bool weights_stay = band.weight_bytes + band.tensor_bytes() <= budget();

    double shared = model_.traffic_cycles(task.outer_bytes);
    if (!weights_stay && shape.steps.size() > 1) {
      shared += CostModel::spill_cycles(2 * task.inner_bytes + (bands - 1) * task.weight_bytes);
    }
    if (shape.tasks > 1) shared += CostModel::kForkJoinCycles;
    for (int64_t step = 0; step < shape.steps.size(); ++step) {
      Work work = task.work[step];
      work.calls = bands * (band.work[step].calls + CostModel::kCallsPerBox);
      work.weight_passes = bands * band.work[step].weight_passes;
      // Sliding a window moves the rows that two bands share.
      work.moves += 2 * std::max(0.0, bands * band.inner_bytes - task.inner_bytes) /
                    static_cast<double>(target_.lanes() * lower::kFloatBytes * shape.steps.size());
      shape.cycles.push_back(
          static_cast<double>(shape.strips) *
          (model_.cycles(work) + shared / static_cast<double>(shape.steps.size())));
    }
    const double cycles = std::reduce(shape.cycles.begin(), shape.cycles.end());
    return {std::move(shape), cycles};
  }

  int64_t count_strips(const RegionShape& shape, const Share& share) {
    if (shape.axis != RegionShape::kByRows) return 1;
    // The edges of a long region are wide, so strips are a late resort there.
    if (is_frugal_ && *band_rows_ > 2 * kStripRows) return 1;
    if (target_.forced.strips)
      return std::min(*target_.forced.strips, most_strips(tracer_, shape.steps, 1));
    double band_bytes = 0;
    for (int64_t step = shape.steps.begin; step < shape.steps.end; ++step) {
      const runtime::Location& output = plan_.steps[step].output;
      const Rows& rows = tracer_.rows(step);
      band_bytes += bytes_of(output, rows.whole()) / static_cast<double>(rows.all().size()) *
                    static_cast<double>(std::min(kStripRows, share.rows.size()));
    }
    const auto strips = static_cast<int64_t>(band_bytes / (kStripBudgets * budget()));
    return strips < 2 ? 1 : std::min(strips, most_strips(tracer_, shape.steps, kLeastColumns));
  }

  Share largest_share(const RegionShape& shape) const {
    const auto size = [](const Share& share) { return share.rows.size() * share.within.size(); };
    return std::max(tracer_.share(shape, shape.tasks - 1), tracer_.share(shape, 0),
                    [&](const Share& a, const Share& b) { return size(a) < size(b); });
  }

  // Takes the fewest bands that fit the cache, and returns the load of one.
  Load choose_bands(RegionShape& shape, const Share& share, std::span<const Box> within,
                    const Load& task) {
    const Rows& rows = tracer_.rows(shape.steps.end - 1);
    const int64_t most = rows.grains_in(share.rows);
    const auto middle_band = [&] {
      return load_of(shape.steps, rows.part(share.rows, shape.bands / 2, shape.bands), within);
    };
    if (band_rows_) {
      shape.bands = std::min(most, ceil_div(share.rows.size(), *band_rows_));
      return task;
    }
    if (shape.strips > 1) {
      shape.bands = std::min(most, ceil_div(share.rows.size(), kStripRows));
      return middle_band();
    }
    // Weights that cannot stay are read again for each band, so there should be few.
    const double room =
        task.weight_bytes <= budget() * 3 / 4 ? budget() - task.weight_bytes : 4 * budget();
    Load band = task;
    while (band.tensor_bytes() > room && shape.bands < most) {
      const double wanted = static_cast<double>(shape.bands) * band.tensor_bytes() / room;
      shape.bands = std::min(most, static_cast<int64_t>(wanted) + 1);
      band = middle_band();
    }
    // Under a large dilation no band fits, since its footprint is mostly what lies between taps.
    if (band.tensor_bytes() <= room || rows.whole().rank() < 2) return band;
    const int64_t pixels = rows.whole().pixels().size() / rows.all().size() * share.rows.size();
    if (pixels / shape.bands >= kFewestPixels || pixels < kUsualPixels) return band;
    shape.bands = std::min(shape.bands, ceil_div(pixels, kUsualPixels));
    return middle_band();
  }

  Load load_of(Range steps, Range last_rows, std::span<const Box> within) {
    Load load{std::vector<Work>(steps.size())};
    const std::span<const Range> traced = tracer_.trace(steps, last_rows);
    for (int64_t index = 0; index < steps.size(); ++index) {
      const runtime::Step& step = plan_.steps[steps.begin + index];
      const Rows& rows = tracer_.rows(steps.begin + index);
      const bool is_last = index == steps.size() - 1;
      double weight_bytes = 0;
      rows.for_each_box(traced[index], within[index], [&](const Box& box) {
        if (box.size() == 0) return;
        const Work work = step.stage->work(box);
        load.work[index] += work;
        weight_bytes = work.weight_bytes;
        (is_last ? load.outer_bytes : load.inner_bytes) += bytes_of(step.output, box);
        for (int input = 0; input < std::ssize(step.inputs); ++input) {
          if (tracer_.is_inside(step.inputs[input].buffer, steps)) continue;
          load.outer_bytes += bytes_of(step.inputs[input], step.stage->footprint(input, box));
        }
      });
      load.work[index].weight_bytes = weight_bytes;
      load.weight_bytes += weight_bytes;
    }
    return load;
  }

  double bytes_of(const runtime::Location& location, const Box& box) const {
    int64_t bytes = plan_.buffers[location.buffer].element_bytes;
    for (int axis = 0; axis < box.rank(); ++axis) {
      if (location.layout.strides[axis] != 0) bytes *= box[axis].size();
    }
    return static_cast<double>(bytes);
  }

  double budget() const { return static_cast<double>(model_.cache_budget()); }

  Tracer& tracer_;
  const runtime::Plan& plan_;
  const lower::Target& target_;
  CostModel model_;
  int threads_;
  bool is_frugal_;
  std::optional<int64_t> band_rows_;
};

}  // namespace

std::vector<RegionShape> choose_regions(Tracer& tracer, const lower::Target& target, int threads,
                                        std::optional<int64_t> frugal_rows) {
  return Chooser(tracer, target, threads, frugal_rows).run();
}

}  // namespace swath::schedule
