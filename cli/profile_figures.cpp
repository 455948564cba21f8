#include "profile_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "text.h"

namespace swath::cli {

using Stage = Profile::Stage;

std::vector<Total> totals_by_algorithm(const Profile& profile) {
  std::vector<Total> totals;
  for (const Stage& stage : profile.stages) {
    auto total = std::ranges::find(totals, stage.algorithm,
                                   [](const Total& other) { return other.sum.algorithm; });
    if (total == totals.end()) total = totals.insert(total, {{.algorithm = stage.algorithm}});
    total->sum.flops += stage.flops;
    total->sum.seconds += stage.seconds;
    total->sum.predicted_seconds += stage.predicted_seconds;
    ++total->stages;
  }
  std::ranges::stable_sort(totals, std::greater(),
                           [](const Total& total) { return total.sum.seconds; });
  return totals;
}

Figures figures_of(const Stage& stage, const Profile& profile) {
  const auto ratio = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  const double rate = ratio(stage.flops, stage.seconds);
  return {.milliseconds = stage.seconds * 1e3,
          .share_of_time = ratio(stage.seconds, profile.seconds),
          .gflops_per_second = rate / 1e9,
          .share_of_limit = ratio(rate, profile.peak_flops_per_second),
          .predicted_milliseconds = stage.predicted_seconds * 1e3};
}

std::array<std::string, kFigureHeadings.size()> cells_of(const Figures& figures) {
  return {fmt::format("{:.3f}", figures.milliseconds),
          fmt::format("{:.1f}%", 100 * figures.share_of_time),
          fmt::format("{:.1f}", figures.gflops_per_second),
          fmt::format("{:.0f}%", 100 * figures.share_of_limit),
          fmt::format("{:.3f}", figures.predicted_milliseconds)};
}

std::string headline(const Profile& profile) {
  return fmt::format("Median run {:.3f} ms on {} ({}); the limit is {:.0f} GFLOP/s",
                     profile.seconds * 1e3, count_of(profile.threads, "thread"),
                     profile.instruction_set, profile.peak_flops_per_second / 1e9);
}

}  // namespace swath::cli
