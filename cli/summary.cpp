#include "summary.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "elements.h"
#include "errors.h"
#include "labels.h"
#include "text.h"

namespace swath::cli {
namespace {

constexpr int kDefaultTop = 5;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Scores have one axis of classes, after an optional batch axis. Returns 0 for any other tensor.
int64_t class_count(const Tensor& tensor) {
  if (tensor.rank() == 0 || tensor.size() == 0) return 0;
  if (tensor.rank() == 1) return tensor.size();
  const int64_t per_item = tensor.size() / tensor.shape().front();
  const int64_t longest = *std::max_element(tensor.shape().begin() + 1, tensor.shape().end());
  return longest == per_item ? per_item : 0;
}

// The indices of the `count` highest scores, with NaN last and ties in order.
std::vector<int64_t> best_indices(const std::vector<double>& scores, int count) {
  std::vector<int64_t> order(scores.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](int64_t index) {
    return std::isnan(scores[index]) ? kInfinity : -scores[index];
  });
  order.resize(std::min<std::size_t>(order.size(), count));
  return order;
}

// The extremes pass over NaN, so the mean is where it shows.
Json describe(const std::string& name, const Tensor& tensor) {
  double least = std::numeric_limits<double>::quiet_NaN();
  double most = least;
  double sum = 0;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double value = element_at(tensor, i);
    least = std::fmin(least, value);
    most = std::fmax(most, value);
    sum += value;
  }
  return {{"name", name},
          {"dtype", name_of(tensor.dtype())},
          {"shape", tensor.shape()},
          {"minimum", least},
          {"mean", sum / static_cast<double>(tensor.size())},
          {"maximum", most}};
}

void print_outputs(const Json& outputs) {
  std::vector<Row> rows;
  for (const Json& output : outputs) {
    const auto shape = output["shape"].get<Shape>();
    Row& row = rows.emplace_back(Row{output["name"], output["dtype"], format_shape(shape)});
    const bool is_empty = std::ranges::contains(shape, 0);
    for (const char* const figure : {"minimum", "mean", "maximum"})
      row.push_back(is_empty ? "-" : fmt::format("{:.5g}", output[figure].get<double>()));
  }
  print_table({{"output", Align::kLeft},
               {"type", Align::kLeft},
               {"shape", Align::kLeft},
               {"minimum"},
               {"mean"},
               {"maximum"}},
              rows);
}

}  // namespace

Json Summarizer::best_classes(const std::vector<Tensor>& outputs) {
  const auto output = std::ranges::find_if(outputs, class_count);
  if (output == outputs.end())
    throw bad_usage("--labels and --top need an output of class scores, and the model has none");
  const int64_t classes = class_count(*output);
  if (labels_path_ && std::ssize(labels_) != classes) labels_ = read_labels(*labels_path_, classes);

  Json items = Json::array();
  std::vector<double> scores(classes);
  for (int64_t first = 0; first < output->size(); first += classes) {
    for (int64_t i = 0; i < classes; ++i) scores[i] = element_at(*output, first + i);
    Json& item = items.emplace_back();
    for (const int64_t best : best_indices(scores, top_.value_or(kDefaultTop))) {
      item.push_back({{"class", best}, {"score", scores[best]}});
      if (labels_path_) item.back()["label"] = labels_[best];
    }
  }
  return items;
}

Json Summarizer::summarize(const std::vector<TensorInfo>& infos, const std::vector<Tensor>& outputs,
                           const std::vector<OutputFile>& files) {
  Json summary = {{"outputs", Json::array()}};
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Json& output = summary["outputs"].emplace_back(describe(infos[i].name, outputs[i]));
    if (!files.empty()) output["file"] = files[i].path();
  }
  if (labels_path_ || top_) summary["classes"] = best_classes(outputs);
  return summary;
}

void Summarizer::print(const Json& summary) const {
  if (!summary.contains("classes")) print_outputs(summary["outputs"]);
  for (int count = 0; const Json& item : summary.value("classes", Json::array())) {
    std::vector<Row> rows;
    for (const Json& best : item) {
      rows.push_back({fmt::format("{:.4f}", best["score"].get<double>()), best["class"].dump(),
                      best.value("label", "")});
    }
    if (count++ > 0) fmt::print("\n");
    print_table({{"score"}, {"class"}, {labels_path_ ? "label" : "", Align::kLeft}}, rows);
  }
  for (const Json& output : summary["outputs"]) {
    if (!output.contains("file")) continue;
    fmt::print("Wrote {} to {}\n", printable(output["name"].get<std::string>()),
               printable(output["file"].get<std::string>()));
  }
}

}  // namespace swath::cli
