// swath profile: where the time of a run goes, as tables, as JSON or as a trace.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "commands.h"
#include "files.h"
#include "json.h"
#include "text.h"

namespace swath::cli {
namespace {

using Stage = Profile::Stage;

// The stages that use one algorithm, added up.
struct Total {
  Stage sum;
  int stages = 0;
};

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

// What the reports say of a stage or of a total.
struct Figures {
  double milliseconds;
  double share_of_time;
  double gflops_per_second;
  double share_of_limit;  // Above 1 where an algorithm saves arithmetic.
  double predicted_milliseconds;
};

Figures figures_of(const Stage& stage, const Profile& profile) {
  const auto ratio = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  const double rate = ratio(stage.flops, stage.seconds);
  return {.milliseconds = stage.seconds * 1e3,
          .share_of_time = ratio(stage.seconds, profile.seconds),
          .gflops_per_second = rate / 1e9,
          .share_of_limit = ratio(rate, profile.peak_flops_per_second),
          .predicted_milliseconds = stage.predicted_seconds * 1e3};
}

Row with_figures(Row row, const Figures& figures) {
  row.insert(row.end(), {fmt::format("{:.3f}", figures.milliseconds),
                         fmt::format("{:.1f}%", 100 * figures.share_of_time),
                         fmt::format("{:.1f}", figures.gflops_per_second),
                         fmt::format("{:.0f}%", 100 * figures.share_of_limit),
                         fmt::format("{:.3f}", figures.predicted_milliseconds)});
  return row;
}

Json with_figures(Json object, const Figures& figures) {
  object["ms"] = figures.milliseconds;
  object["share_of_time"] = figures.share_of_time;
  object["gflops_per_second"] = figures.gflops_per_second;
  object["share_of_limit"] = figures.share_of_limit;
  object["predicted_ms"] = figures.predicted_milliseconds;
  return object;
}

void print_figures(std::vector<Column> columns, const std::vector<Row>& rows) {
  columns.insert(columns.end(), {{"ms"}, {"of time"}, {"GFLOP/s"}, {"of limit"}, {"predicted ms"}});
  print_table(columns, rows);
  fmt::print("\n");
}

void print_text(const Profile& profile) {
  std::vector<Row> rows;
  for (const Stage& stage : profile.stages) {
    const Row row = {fmt::to_string(stage.region), stage.name, stage.algorithm,
                     format_shape(stage.shape)};
    rows.push_back(with_figures(row, figures_of(stage, profile)));
  }
  print_figures(
      {{"region"}, {"stage", Align::kLeft}, {"algorithm", Align::kLeft}, {"shape", Align::kLeft}},
      rows);

  rows.clear();
  for (const auto& [sum, stages] : totals_by_algorithm(profile)) {
    const Row row = {sum.algorithm, fmt::to_string(stages)};
    rows.push_back(with_figures(row, figures_of(sum, profile)));
  }
  print_figures({{"algorithm", Align::kLeft}, {"stages"}}, rows);

  fmt::print("Median run {:.3f} ms on {} ({}); the limit is {:.0f} GFLOP/s\n",
             profile.seconds * 1e3, count_of(profile.threads, "thread"), profile.instruction_set,
             profile.peak_flops_per_second / 1e9);
}

Json to_json(const Profile& profile) {
  Json stages = Json::array();
  for (const Stage& stage : profile.stages) {
    const Json object = {{"region", stage.region},
                         {"name", stage.name},
                         {"algorithm", stage.algorithm},
                         {"shape", stage.shape},
                         {"flops", stage.flops}};
    stages.push_back(with_figures(object, figures_of(stage, profile)));
  }
  Json algorithms = Json::array();
  for (const auto& [sum, count] : totals_by_algorithm(profile)) {
    const Json object = {{"algorithm", sum.algorithm}, {"stages", count}, {"flops", sum.flops}};
    algorithms.push_back(with_figures(object, figures_of(sum, profile)));
  }
  return {{"threads", profile.threads},
          {"instruction_set", profile.instruction_set},
          {"limit_gflops_per_second", profile.peak_flops_per_second / 1e9},
          {"median_ms", profile.seconds * 1e3},
          {"stages", stages},
          {"algorithms", algorithms}};
}

// Chrome's trace format: one complete ("X") event for each span, in microseconds.
Json to_trace(const Profile& profile) {
  Json events = Json::array();
  for (const Profile::Span& span : profile.trace) {
    const Stage& stage = profile.stages.at(span.stage);
    events.push_back({{"name", stage.name},
                      {"cat", stage.algorithm},
                      {"ph", "X"},
                      {"ts", span.start_seconds * 1e6},
                      {"dur", span.seconds * 1e6},
                      {"pid", 1},
                      {"tid", span.thread + 1},  // Perfetto keeps 0 for the idle task.
                      {"args", {{"region", stage.region}, {"shape", format_shape(stage.shape)}}}});
  }
  return {{"traceEvents", events}};
}

}  // namespace

void execute(const ProfileCommand& command) {
  const Model model = load(command.job.model, command.job.options);
  Inputs inputs = make_inputs(model, command.job.inputs, IfMissing::kUseNoise);
  inputs.paths.push_back(command.job.model);
  std::optional<OutputFile> trace;
  if (command.trace) trace.emplace(*command.trace, inputs.paths);

  const Profile profile = model.profile(inputs.tensors, command.runs);
  if (trace) trace->write(to_text(to_trace(profile)));
  if (command.json) {
    fmt::print("{}", to_text(to_json(profile)));
  } else {
    print_text(profile);
  }
}

}  // namespace swath::cli
