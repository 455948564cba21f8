#include <chrono>
#include <cmath>

#include "api/dissection.h"
#include "api/load.h"
#include "base/errors.h"
#include "ir/elements.h"
#include "passes/optimize.h"
#include "reference/interpreter.h"
#include "swath/inspect.h"

namespace swath {
namespace {

using Difference = Comparison::Difference;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double default_tolerance(Precision precision) {
  return precision == Precision::kHighest ? 1e-4 : precision == Precision::kHigh ? 1e-3 : 1e-1;
}

// Saved values of a quantised output may be real ones.
Difference measure(const Tensor& actual, const Tensor& expected, const TensorInfo& info = {}) {
  if (actual.shape() != expected.shape()) return {info.name, kInfinity, kInfinity};
  const Scale by = is_float(expected.dtype()) ? info.quantization.value_or(Scale()) : Scale();
  const std::vector<double> wanted = ir::widen<double>(expected);
  Difference result{info.name};
  long double squared_gaps = 0;  // Wide enough for the square of any double.
  long double squared_values = 0;
  for (std::size_t i = 0; const double stored : ir::widen<double>(actual)) {
    const double got = (stored - by.zero_point) * by.scale;
    const double want = wanted[i++];
    if (!std::isfinite(got) || !std::isfinite(want)) {
      if (got == want || (std::isnan(got) && std::isnan(want))) continue;
      return {info.name, kInfinity, kInfinity};
    }
    result.largest = std::max(result.largest, std::abs(got - want));
    squared_gaps += std::pow(static_cast<long double>(got) - want, 2);
    squared_values += std::pow(static_cast<long double>(want), 2);
  }
  if (squared_gaps > 0)
    result.error = static_cast<double>(std::sqrt(squared_gaps / squared_values));
  return result;
}

Difference worst_of(const std::vector<Difference>& differences) {
  return differences.empty() ? Difference() : std::ranges::max(differences, {}, &Difference::error);
}

// Finds where the engine's results for one graph leave the interpreter's. Returning every layer's
// output would undo the fusions that are in question, so it bisects, and returns only what crosses
// one cut through the graph.
class Bisection {
 public:
  Bisection(const Part& part, const Options& options)
      : graph_(passes::settle_arithmetic(part.graph)),
        inputs_(part.inputs),
        options_(options),
        last_readers_(graph_.size(), -1) {
    for (const std::vector<ir::Value>& layer : group_by_origin(graph_)) {
      cuts_.push_back(layer.back());
      for (const ir::Value value : layer) {
        for (const ir::Value input : graph_[value].inputs) last_readers_[input] = value;
      }
    }
    for (const ir::Port& port : graph_.outputs()) last_readers_[port.value] = graph_.size();

    for (const ir::Value cut : cuts_) {
      for (const ir::Port& port : crossing(cut)) expected_[port.value];
    }
    std::vector<ir::Port> wanted;
    for (const auto& [value, tensor] : expected_) wanted.push_back({.value = value});
    const std::vector<Tensor> values = reference::run(graph_.with_outputs(wanted), inputs_);
    for (std::size_t i = 0; i < values.size(); ++i) expected_[wanted[i].value] = values[i];
  }

  std::optional<Difference> first_departure(double tolerance) const {
    if (cuts_.empty() || difference_at(cuts_.back()).error <= tolerance) return std::nullopt;
    const auto holds = [&](ir::Value cut) { return difference_at(cut).error <= tolerance; };
    return difference_at(*std::partition_point(cuts_.begin(), cuts_.end() - 1, holds));
  }

 private:
  std::vector<ir::Port> crossing(ir::Value cut) const {
    std::vector<ir::Port> ports;
    for (ir::Value value = 0; value <= cut; ++value) {
      if (graph_[value].op() && last_readers_[value] > cut)
        ports.push_back({graph_[value].describe(), value});
    }
    return ports;
  }

  Difference difference_at(ir::Value cut) const {
    const std::vector<ir::Port> ports = crossing(cut);
    const auto actual = make_model({.graph = graph_.with_outputs(ports)}, options_).run(inputs_);
    std::vector<Difference> differences;
    for (std::size_t i = 0; i < ports.size(); ++i)
      differences.push_back(measure(actual[i], expected_.at(ports[i].value), {ports[i].name}));
    return worst_of(differences);
  }

  ir::Graph graph_;
  std::span<const Tensor> inputs_;
  const Options& options_;
  std::vector<ir::Value> cuts_;  // The last value of each layer.
  std::vector<ir::Value> last_readers_;
  std::map<ir::Value, Tensor> expected_;
};

double median_seconds(const Model& model, std::span<const Tensor> inputs) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(200);
  std::vector<std::chrono::duration<double>> times;
  for (auto start = Clock::now(); times.size() < 3 || start < deadline; start = Clock::now()) {
    model.run(inputs);
    times.emplace_back(Clock::now() - start);
  }
  std::ranges::sort(times);
  return times[times.size() / 2].count();
}

class Comparer {
 public:
  Comparer(const std::filesystem::path& path, std::span<const Tensor> inputs,
           const CompareOptions& options)
      : path_(path), options_(options.engine), inputs_(inputs.begin(), inputs.end()) {
    result_.tolerance = options.tolerance.value_or(default_tolerance(options_.precision));
    if (!(result_.tolerance >= 0)) throw bad_argument("the tolerance must not be negative");
    if (options.expected.empty()) {
      interpret();
    } else {
      take_saved(options.expected);
    }
  }

  Comparison compare() && {
    for (const Precision precision : {Precision::kHighest, Precision::kHigh, Precision::kMedium})
      try_precision(precision);
    if (worst_of(result_.outputs).error > result_.tolerance) result_.first_departure = locate();
    return std::move(result_);
  }

 private:
  import::Imported read() const { return import::from_file(path_, options_.outputs); }

  void interpret() {
    imported_ = read();
    expected_ = dissect(imported_, inputs_, options_, [](const auto& graph, auto*, auto inputs) {
      return reference::run(passes::settle_arithmetic(graph), inputs);
    });
  }

  // Asks for just these tensors, in the order in which they are computed.
  void take_saved(const std::map<std::string, Tensor>& saved) {
    const ir::Graph whole = read().graph;
    options_.outputs.clear();
    for (const auto& [name, tensor] : saved) options_.outputs.push_back(name);
    imported_ = read();
    if (!imported_.script) {
      std::ranges::stable_sort(options_.outputs, {},
                               [&](const std::string& name) { return value_of(name); });
    }
    for (const std::string& name : options_.outputs) expected_.outputs.push_back(saved.at(name));
    for (std::size_t i = std::min(inputs_.size(), whole.inputs().size()); i-- > 0;) {
      if (std::ranges::contains(imported_.unused_inputs, whole.inputs()[i].name))
        inputs_.erase(inputs_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  ir::Value value_of(const std::string& output) const {
    return std::ranges::find(imported_.graph.outputs(), output, &ir::Port::name)->value;
  }

  void try_precision(Precision precision) {
    Options options = options_;
    options.precision = precision;
    const Model model = make_model(read(), options);
    std::vector<Difference> differences;
    for (const Tensor& actual : model.run(inputs_)) {
      const Tensor& expected = expected_.outputs[differences.size()];
      const TensorInfo& info = model.outputs()[differences.size()];
      if (expected_.parts.empty() && actual.shape() != expected.shape()) {
        throw bad_argument("\"{}\" has shape {}, but what was saved for it has {}", info.name,
                           actual.shape(), expected.shape());
      }
      differences.push_back(measure(actual, expected, info));
    }
    result_.tradeoffs.push_back(
        {precision, worst_of(differences).error, median_seconds(model, inputs_)});
    if (precision == options_.precision) result_.outputs = std::move(differences);
  }

  // Where no inner values are known, or no one graph is at fault, it is the first such output.
  Difference locate() const {
    for (const Part& part : expected_.parts) {
      if (auto found = Bisection(part, options_).first_departure(result_.tolerance)) return *found;
    }
    Difference first = *std::ranges::find_if(
        result_.outputs, [&](const Difference& each) { return each.error > result_.tolerance; });
    if (!imported_.script && imported_.graph[value_of(first.name)].op())
      first.name = imported_.graph[value_of(first.name)].describe();
    return first;
  }

  const std::filesystem::path& path_;
  Options options_;
  std::vector<Tensor> inputs_;
  import::Imported imported_;
  Dissection expected_;  // Has no parts if the outputs were saved.
  Comparison result_;
};

}  // namespace

Comparison compare(const std::filesystem::path& path, std::span<const Tensor> inputs,
                   const CompareOptions& options) {
  return with_context([&] { return path.string(); },
                      [&] { return Comparer(path, inputs, options).compare(); });
}

}  // namespace swath
