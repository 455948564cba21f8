#include "api/script_engine.h"

#include <chrono>
#include <map>

#include "api/graph_engine.h"
#include "base/errors.h"
#include "ir/binding.h"

namespace swath {
namespace {

// How many graphs are still to come is unknown, so each reports for itself. A loop of short ones
// reports nothing done, so that it too can be cancelled.
import::Script::Host reporting(import::Script::Host host, const Progress& progress) {
  using Clock = std::chrono::steady_clock;
  host.run = [&progress, last = Clock::now()](const Model& model,
                                              std::span<const Tensor> inputs) mutable {
    if (progress && Clock::now() - last > runtime::kProgressInterval) {
      runtime::report(progress, 0);
      last = Clock::now();
    }
    return model.run(inputs, progress);
  };
  return host;
}

// Adds `part`, which ran `count` times, after what is there.
void append(Profile& whole, Profile part, int count) {
  const int first_region = whole.stages.empty() ? 0 : whole.stages.back().region + 1;
  for (Profile::Span& span : part.trace) {
    span.stage += static_cast<int>(whole.stages.size());
    span.start_seconds += whole.seconds;
    whole.trace.push_back(span);
  }
  for (Profile::Stage& stage : part.stages) {
    stage.region += first_region;
    stage.flops *= count;
    stage.bytes *= count;
    stage.seconds *= count;
    stage.predicted_seconds *= count;
    whole.stages.push_back(std::move(stage));
  }
  whole.seconds += part.seconds;
  whole.instruction_set = part.instruction_set;
  whole.peak_flops_per_second = part.peak_flops_per_second;
  whole.cache_bytes_per_second = part.cache_bytes_per_second;
  whole.memory_bytes_per_second = part.memory_bytes_per_second;
}

}  // namespace

ScriptEngine::ScriptEngine(import::Imported imported, const lower::Target& target,
                           std::shared_ptr<platform::ThreadPool> pool)
    : Engine({describe(imported.graph, imported.graph.inputs()), imported.script->outputs(),
              imported.unused_inputs}),
      inputs_(std::move(imported.graph)),
      script_(std::move(imported.script)),
      threads_(pool->threads()) {
  host_.compile = [target, pool = std::move(pool)](const ir::Graph& graph) {
    return Model(std::make_shared<GraphEngine>(graph, target, pool));
  };
}

std::vector<Tensor> ScriptEngine::run_on(const import::Script::Host& host,
                                         std::span<const Tensor> inputs) const {
  ir::bind(inputs_, inputs);
  return script_->run(inputs, host);
}

std::vector<Tensor> ScriptEngine::run(std::span<const Tensor> inputs, const Progress& progress) {
  std::vector<Tensor> outputs = run_on(reporting(host_, progress), inputs);
  for (Tensor& output : outputs) output = output.copy();
  return outputs;
}

void ScriptEngine::run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                       const Progress& progress) {
  const std::vector<Tensor> results = run_on(reporting(host_, progress), inputs);
  for (std::size_t i = 0; i < results.size(); ++i) {
    check_output(i, outputs[i], results[i].dtype(), results[i].shape());
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::copy_n(static_cast<const std::byte*>(results[i].data()), results[i].size_in_bytes(),
                static_cast<std::byte*>(outputs[i].data()));
  }
}

// Each graph is profiled on the inputs that it first gets, and counted as often as it runs.
Profile ScriptEngine::profile(std::span<const Tensor> inputs, int runs) {
  struct Visited {
    Model model;
    Profile profile;
    int count = 0;
  };
  std::vector<Visited> parts;
  import::Script::Host profiling = host_;
  profiling.run = [&](const Model& model, std::span<const Tensor> arguments) {
    auto part = std::ranges::find_if(
        parts, [&](const Visited& known) { return &known.model.inputs() == &model.inputs(); });
    if (part == parts.end()) part = parts.insert(part, {model, model.profile(arguments, runs)});
    ++part->count;
    return model.run(arguments);
  };
  run_on(profiling, inputs);

  Profile result{.threads = threads_};
  for (Visited& part : parts) append(result, std::move(part.profile), part.count);
  std::vector<std::chrono::duration<double>> times;
  for (int i = 0; i < runs; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run(inputs, {});
    times.emplace_back(std::chrono::steady_clock::now() - start);
  }
  std::ranges::sort(times);
  result.seconds = times[times.size() / 2].count();
  return result;
}

std::shared_ptr<stream::Pipeline> ScriptEngine::pipeline(int /*axis*/) {
  throw unsupported(
      "a model whose control flow or shapes depend on its data cannot stream along an axis");
}

}  // namespace swath
