// swath compare: the engine beside the reference interpreter or saved outputs.
#include <filesystem>

#include "commands.h"
#include "errors.h"
#include "json.h"
#include "swath/inspect.h"
#include "text.h"

namespace swath::cli {
namespace {

// Any tensor may be named here, so the name ends where the rest is a file.
std::map<std::string, Tensor> read_expected(const std::vector<std::string>& arguments,
                                            const std::vector<TensorInfo>& outputs) {
  std::map<std::string, Tensor> expected;
  std::size_t next = 0;
  for (const std::string& argument : arguments) {
    std::size_t equals = std::filesystem::exists(argument) ? std::string::npos : argument.find('=');
    while (equals != argument.rfind('=') && equals != std::string::npos &&
           !std::filesystem::exists(argument.substr(equals + 1)))
      equals = argument.find('=', equals + 1);
    const bool is_bare = equals == std::string::npos;
    if (is_bare && next == outputs.size()) throw bad_usage("--expect {} is one too many", argument);
    const std::string name = is_bare ? outputs[next++].name : argument.substr(0, equals);
    if (!expected.emplace(name, read_array(is_bare ? argument : argument.substr(equals + 1)))
             .second)
      throw bad_usage("--expect gives \"{}\" twice", name);
  }
  return expected;
}

Json to_json(const Comparison::Difference& difference) {
  return {{"name", difference.name}, {"error", difference.error}, {"largest", difference.largest}};
}

Json to_json(const Comparison& comparison) {
  const auto& departure = comparison.first_departure;
  Json report = {{"agrees", !departure},
                 {"tolerance", comparison.tolerance},
                 {"first_departure", departure ? to_json(*departure) : Json()}};
  for (const auto& output : comparison.outputs) report["outputs"].push_back(to_json(output));
  for (const auto& [precision, error, seconds] : comparison.tradeoffs) {
    report["precisions"].push_back(
        {{"precision", precision_name(precision)}, {"error", error}, {"ms", seconds * 1e3}});
  }
  return report;
}

void print_text(const Comparison& comparison) {
  const auto figure = [](double value) { return fmt::format("{:.2g}", value); };
  std::vector<Row> rows;
  for (const auto& [name, error, largest] : comparison.outputs)
    rows.push_back({name, figure(error), figure(largest)});
  print_table({{"output", Align::kLeft}, {"relative error"}, {"largest difference"}}, rows);
  fmt::print("\n");
  rows.clear();
  for (const auto& [precision, error, seconds] : comparison.tradeoffs)
    rows.push_back(
        {precision_name(precision), figure(error), fmt::format("{:.3f}", seconds * 1e3)});
  print_table({{"precision", Align::kLeft}, {"relative error"}, {"ms"}}, rows);
  if (!comparison.first_departure)
    fmt::print("\nEvery output agrees within {:g}\n", comparison.tolerance);
}

}  // namespace

void execute(const CompareCommand& command) {
  const Model model = load(command.job.model, command.job.options);
  // Saved outputs cannot be those of our noise.
  const Inputs inputs =
      make_inputs(model, command.job.inputs,
                  command.expected.empty() ? IfMissing::kUseNoise : IfMissing::kRefuse);
  const Comparison comparison =
      compare(command.job.model, inputs.tensors,
              {.engine = command.job.options,
               .expected = read_expected(command.expected, model.outputs()),
               .tolerance = command.tolerance});
  if (command.json) {
    fmt::print("{}", to_text(to_json(comparison)));
  } else {
    print_text(comparison);
  }
  if (const auto& first = comparison.first_departure) {
    throw Departure(
        fmt::format("the first to depart is {}, by a relative error of {:.2g}; "
                    "--tolerance is {:g}",
                    first->name, first->error, comparison.tolerance));
  }
}

}  // namespace swath::cli
