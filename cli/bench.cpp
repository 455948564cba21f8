// swath bench: the time to load, of the first run and of warm runs.
#include <fmt/format.h>

#include <algorithm>

#include "commands.h"
#include "json.h"
#include "stopwatch.h"
#include "text.h"

namespace swath::cli {
namespace {

// A median of fewer says little, however slow the model.
constexpr std::size_t kFewestRuns = 5;

struct Timings {
  double load = 0;
  double first_run = 0;      // It also plans and touches fresh memory.
  std::vector<double> warm;  // Sorted.

  double median() const { return warm[warm.size() / 2]; }
};

void time_runs(const Model& model, const std::vector<Tensor>& inputs, double seconds,
               Timings& timings) {
  const Stopwatch first;
  std::vector<Tensor> outputs = model.run(inputs);
  timings.first_run = first.milliseconds();

  const Stopwatch total;
  while (timings.warm.size() < kFewestRuns || total.milliseconds() < 1000 * seconds) {
    const Stopwatch run;
    model.run(inputs, outputs);
    timings.warm.push_back(run.milliseconds());
  }
  std::ranges::sort(timings.warm);
}

void print_json(const Model& model, const std::vector<Tensor>& inputs, const Timings& timings) {
  Json shapes = Json::object();
  for (std::size_t i = 0; i < inputs.size(); ++i)
    shapes[model.inputs()[i].name] = inputs[i].shape();
  fmt::print("{}", to_text({{"inputs", shapes},
                            {"threads", model.threads()},
                            {"runs", timings.warm.size()},
                            {"load_ms", timings.load},
                            {"first_run_ms", timings.first_run},
                            {"median_ms", timings.median()},
                            {"minimum_ms", timings.warm.front()}}));
}

void print_text(const Model& model, const std::vector<Tensor>& inputs, const Timings& timings) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    fmt::print("Input {}: {}\n", printable(model.inputs()[i].name),
               format_shape(inputs[i].shape()));
  }
  fmt::print("{} on {}\n", count_of(timings.warm.size(), "run"),
             count_of(model.threads(), "thread"));
  fmt::print("load      {:10.3f} ms\n", timings.load);
  fmt::print("first run {:10.3f} ms\n", timings.first_run);
  fmt::print("median    {:10.3f} ms\n", timings.median());
  fmt::print("minimum   {:10.3f} ms\n", timings.warm.front());
}

}  // namespace

void execute(const BenchCommand& command) {
  const Stopwatch loading;
  const Model model = load(command.job.model, command.job.options);
  Timings timings{.load = loading.milliseconds()};

  const Inputs inputs = make_inputs(model, command.job.inputs, IfMissing::kUseNoise);
  time_runs(model, inputs.tensors, command.seconds, timings);
  if (command.json) {
    print_json(model, inputs.tensors, timings);
  } else {
    print_text(model, inputs.tensors, timings);
  }
}

}  // namespace swath::cli
