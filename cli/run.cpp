// swath run: one run for each file. Among several, a bad one is reported and the rest still run.
#include <algorithm>

#include "commands.h"
#include "elements.h"
#include "errors.h"
#include "progress_bar.h"
#include "summary.h"
#include "text.h"

namespace swath::cli {
namespace {

InputFiles files_read(const RunCommand& command, const Model& model, const Runs& runs) {
  std::vector<std::string> paths;
  if (command.labels) paths.push_back(*command.labels);
  for (const Assignment& files : runs.assignments) {
    for (const std::optional<std::string>& file : files) paths.push_back(file.value_or(""));
  }
  return InputFiles(files_of(model, command.job.model, std::move(paths)));
}

class Batch {
 public:
  Batch(const RunCommand& command, const Model& model)
      : command_(command),
        model_(model),
        request_(command.job.inputs),
        runs_(assign_runs(request_.files, model.inputs())),
        files_(plan_outputs(command.output, runs_, model.outputs().size(),
                            files_read(command, model, runs_))),
        summarizer_(command.labels, command.top) {
    request_.sound.keeps_channels = command.output.is_sound();
  }

  void run_all(double load_milliseconds) {
    Json reports = Json::array();
    for (std::size_t index = 0; index < files_.size(); ++index) {
      Json report = run_one(index);
      if (command_.json) reports.push_back(std::move(report));
    }
    bar_.hide();
    if (command_.json) {
      fmt::print("{}", to_text({{"threads", model_.threads()},
                                {"load_ms", load_milliseconds},
                                {"runs", reports}}));
    } else {
      fmt::print("Loaded in {:.1f} ms, ran in {:.2f} ms on {}\n", load_milliseconds, milliseconds_,
                 count_of(model_.threads(), "thread"));
    }
    if (failures_.empty()) return;
    throw Error(failures_.front(),
                fmt::format("{} of {} failed", failures_.size(), count_of(files_.size(), "file")));
  }

 private:
  Json run_one(std::size_t index) {
    Json report = {{"inputs", Json::object()}};
    for (std::size_t i = 0; const std::optional<std::string>& file : runs_.assignments[index])
      report["inputs"][model_.inputs()[i++].name] = file.value_or("");
    Inputs inputs;
    std::vector<Tensor> outputs;
    if (!attempt(index, report, [&] { outputs = compute(index, inputs, report); })) return report;
    // A fault in the labels is every run's, so it ends them all.
    report.update(summarizer_.summarize(model_.outputs(), outputs, files_[index]));
    const auto save = [&] {
      save_outputs(files_[index], outputs, model_.outputs(), command_.output, request_.photo,
                   inputs);
    };
    if (!attempt(index, report, save)) return report;
    if (!command_.json) {
      bar_.hide();
      if (runs_.varying_input) fmt::print("{}\n", printable(varying_file(index)));
      summarizer_.print(report);
      if (runs_.varying_input) fmt::print("\n");
    }
    bar_.show(share_done(index, 1));
    return report;
  }

  std::vector<Tensor> compute(std::size_t index, Inputs& inputs, Json& report) {
    inputs = make_inputs(model_, runs_.assignments[index], request_, IfMissing::kRefuse);
    model_.reset();  // One file's variables must not reach the next.
    const Stopwatch running;
    std::vector<Tensor> outputs = model_.run(inputs.tensors, [&](double share) {
      bar_.show(share_done(index, share));
      return true;
    });
    report["ms"] = running.milliseconds();
    milliseconds_ += report["ms"].get<double>();
    std::ranges::transform(outputs, model_.outputs(), outputs.begin(), dequantized);
    return outputs;
  }

  // Returns whether the work succeeded.
  template <typename Work>
  bool attempt(std::size_t index, Json& report, const Work& work) try {
    work();
    return true;
  } catch (const Error& error) {
    if (!runs_.varying_input) throw;
    const std::string& file = varying_file(index);
    const std::string cause = error.what();
    report = {{"inputs", report["inputs"]}, {"error", cause}};
    failures_.push_back(error.kind());
    bar_.hide();
    print_error(cause.contains(file) ? cause : fmt::format("{}: {}", file, cause));
    return false;
  }

  const std::string& varying_file(std::size_t index) const {
    return *runs_.assignments[index][*runs_.varying_input];
  }

  double share_done(std::size_t index, double share_of_run) const {
    return (static_cast<double>(index) + share_of_run) / static_cast<double>(files_.size());
  }

  const RunCommand& command_;
  const Model& model_;
  InputRequest request_;
  Runs runs_;
  std::vector<std::vector<OutputFile>> files_;  // By run.
  Summarizer summarizer_;
  ProgressBar bar_;
  double milliseconds_ = 0;
  std::vector<Error::Kind> failures_;
};

}  // namespace

void execute(const RunCommand& command) {
  const Stopwatch loading;
  const Model model = load(command.job.model, command.job.options);
  const double load_milliseconds = loading.milliseconds();
  Batch(command, model).run_all(load_milliseconds);
}

}  // namespace swath::cli
