// swath run: one run, then the best classes or a summary of each output.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <numeric>

#include "commands.h"
#include "elements.h"
#include "errors.h"
#include "files.h"
#include "labels.h"
#include "npy.h"
#include "stopwatch.h"
#include "text.h"

namespace swath::cli {
namespace {

constexpr int kDefaultTop = 5;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Several outputs are told apart by number, since their names need not be fit for a path.
std::vector<OutputFile> output_files(const RunCommand& command, std::size_t count,
                                     std::vector<std::string> inputs) {
  if (!command.output) return {};
  inputs.push_back(command.job.model);
  if (command.labels) inputs.push_back(*command.labels);

  const std::filesystem::path path = *command.output;
  std::vector<OutputFile> files;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string extension = fmt::format(".{}{}", i, path.extension().string());
    const auto numbered = std::filesystem::path(path).replace_extension(extension);
    files.emplace_back(count == 1 ? path : numbered, inputs);
  }
  if (path.extension() != ".npy") {
    throw bad_usage("-o writes .npy files, but {} is not named as one", path.string());
  }
  return files;
}

// Scores have one axis of classes, after an optional batch axis. Returns 0 for any other tensor.
int64_t class_count(const Tensor& tensor) {
  if (tensor.rank() == 0 || tensor.size() == 0) return 0;
  if (tensor.rank() == 1) return tensor.size();
  const int64_t per_item = tensor.size() / tensor.shape().front();
  const int64_t longest = *std::max_element(tensor.shape().begin() + 1, tensor.shape().end());
  return longest == per_item ? per_item : 0;
}

// The indices of the `count` highest scores, with NaN last and ties in order.
std::vector<int64_t> best_classes(const std::vector<double>& scores, int count) {
  std::vector<int64_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int64_t index) {
    return std::isnan(scores[index]) ? kInfinity : -scores[index];
  });
  order.resize(std::min<std::size_t>(order.size(), count));
  return order;
}

void print_classes(const RunCommand& command, const std::vector<Tensor>& outputs) {
  const auto output = std::ranges::find_if(outputs, class_count);
  if (output == outputs.end()) {
    throw bad_usage("--labels and --top need an output of class scores, and the model has none");
  }
  const int64_t classes = class_count(*output);
  const auto labels =
      command.labels ? read_labels(*command.labels, classes) : std::vector<std::string>(classes);

  std::vector<double> scores(classes);
  for (int64_t first = 0; first < output->size(); first += classes) {
    for (int64_t i = 0; i < classes; ++i) scores[i] = element_at(*output, first + i);
    std::vector<Row> rows;
    for (const int64_t best : best_classes(scores, command.top.value_or(kDefaultTop))) {
      rows.push_back({fmt::format("{:.4f}", scores[best]), fmt::to_string(best), labels[best]});
    }
    if (first > 0) fmt::print("\n");
    print_table({{"score"}, {"class"}, {command.labels ? "label" : "", Align::kLeft}}, rows);
  }
}

// The extremes pass over NaN, so the mean is where it shows.
Row summarize(const std::string& name, const Tensor& tensor) {
  double least = std::numeric_limits<double>::quiet_NaN();
  double most = least;
  double sum = 0;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double value = element_at(tensor, i);
    least = std::fmin(least, value);
    most = std::fmax(most, value);
    sum += value;
  }
  Row row = {name, std::string(name_of(tensor.dtype())), format_shape(tensor.shape())};
  for (const double statistic : {least, sum / static_cast<double>(tensor.size()), most}) {
    row.push_back(tensor.size() == 0 ? "-" : fmt::format("{:.5g}", statistic));
  }
  return row;
}

void print_summary(const Model& model, const std::vector<Tensor>& outputs) {
  std::vector<Row> rows(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    rows[i] = summarize(model.outputs()[i].name, outputs[i]);
  }
  print_table({{"output", Align::kLeft},
               {"type", Align::kLeft},
               {"shape", Align::kLeft},
               {"minimum"},
               {"mean"},
               {"maximum"}},
              rows);
}

// The bar shows only on a terminal, and only once the run has proved long.
std::vector<Tensor> run_with_progress_bar(const Model& model, std::span<const Tensor> inputs) {
  constexpr int kWidth = 40;
  constexpr double kPatienceMilliseconds = 300;
  if (isatty(STDERR_FILENO) == 0) return model.run(inputs);
  const Stopwatch running;
  bool is_shown = false;
  std::vector<Tensor> outputs = model.run(inputs, [&](double share) {
    is_shown = running.milliseconds() > kPatienceMilliseconds;
    if (is_shown)
      fmt::print(stderr, "\r[{:<{}}] {:3.0f}%",
                 std::string(static_cast<std::size_t>(share * kWidth), '#'), kWidth, 100 * share);
    return true;
  });
  if (is_shown) fmt::print(stderr, "\r\x1b[K");
  return outputs;
}

}  // namespace

void execute(const RunCommand& command) {
  const Stopwatch loading;
  const Model model = load(command.job.model, command.job.options);
  const double load_milliseconds = loading.milliseconds();

  const Inputs inputs = make_inputs(model, command.job.inputs, IfMissing::kRefuse);
  const auto files = output_files(command, model.outputs().size(), inputs.paths);

  const Stopwatch running;
  std::vector<Tensor> outputs = run_with_progress_bar(model, inputs.tensors);
  const double run_milliseconds = running.milliseconds();
  std::ranges::transform(outputs, model.outputs(), outputs.begin(), dequantized);

  if (command.labels || command.top) {
    print_classes(command, outputs);
  } else {
    print_summary(model, outputs);
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].write(encode_npy(outputs[i]));
    fmt::print("Wrote {} to {}\n", printable(model.outputs()[i].name), printable(files[i].path()));
  }
  fmt::print("Loaded in {:.1f} ms, ran in {:.2f} ms on {}\n", load_milliseconds, run_milliseconds,
             count_of(model.threads(), "thread"));
}

}  // namespace swath::cli
