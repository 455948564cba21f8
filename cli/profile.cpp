// swath profile: where the time of a run goes, as tables, as JSON, as a trace or as a page.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "commands.h"
#include "files.h"
#include "json.h"
#include "profile_figures.h"
#include "profile_page.h"
#include "text.h"

namespace swath::cli {
namespace {

using Stage = Profile::Stage;

Row with_figures(Row row, const Figures& figures) {
  std::ranges::copy(cells_of(figures), std::back_inserter(row));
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
  for (const std::string_view heading : kFigureHeadings) columns.push_back({heading});
  print_table(columns, rows);
  fmt::print("\n");
}

void print_text(const Profile& profile) {
  std::vector<Row> rows;
  for (const Stage& stage : profile.stages) {
    const Row row = {fmt::to_string(stage.region), abridged(stage.name), stage.algorithm,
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

  fmt::print("{}\n", headline(profile));
}

Json to_json(const Profile& profile) {
  Json stages = Json::array();
  for (const Stage& stage : profile.stages) {
    const Json object = {{"region", stage.region},       {"name", stage.name},
                         {"algorithm", stage.algorithm}, {"shape", stage.shape},
                         {"flops", stage.flops},         {"bytes", stage.bytes}};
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
          {"cache_gigabytes_per_second", profile.cache_bytes_per_second / 1e9},
          {"memory_gigabytes_per_second", profile.memory_bytes_per_second / 1e9},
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
  const Inputs inputs = make_inputs(model, command.job.inputs, IfMissing::kUseNoise);
  const InputFiles read(files_of(model, command.job.model, inputs.paths));
  std::optional<OutputFile> trace;
  std::optional<OutputFile> page;
  if (command.trace) trace.emplace(*command.trace, read);
  if (command.html) page.emplace(*command.html, read);

  const Profile profile = model.profile(inputs.tensors, command.runs);
  if (trace) trace->write(to_text(to_trace(profile)));
  if (page) page->write(profile_page(profile, std::filesystem::path(command.job.model).filename()));
  if (command.json) {
    fmt::print("{}", to_text(to_json(profile)));
  } else {
    print_text(profile);
  }
}

}  // namespace swath::cli
