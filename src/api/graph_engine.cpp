#include "api/graph_engine.h"

#include "api/machine_limits.h"
#include "lower/cost_model.h"
#include "passes/optimize.h"
#include "platform/float_state.h"
#include "runtime/profiler.h"
#include "schedule/schedule.h"
#include "stream/pipeline.h"

namespace swath {
namespace {

constexpr std::size_t kMaxPlans = 32;

std::vector<Tensor> allocate_outputs(const runtime::Plan& plan) {
  std::vector<Tensor> outputs;
  outputs.reserve(plan.outputs.size());
  for (const auto& [dtype, shape] : plan.outputs) outputs.emplace_back(dtype, shape);
  return outputs;
}

}  // namespace

GraphEngine::GraphEngine(const ir::Graph& graph, const lower::Target& target,
                         std::shared_ptr<platform::ThreadPool> pool,
                         std::vector<std::string> unused_inputs)
    : Engine({describe(graph, graph.inputs()), describe(graph, graph.outputs()),
              std::move(unused_inputs)}),
      program_(passes::optimize(graph, target.memory_limit.has_value()), target),
      pool_(std::move(pool)) {}

std::vector<Tensor> GraphEngine::run(std::span<const Tensor> inputs, const Progress& progress) {
  const auto plan = plan_for(inputs);
  std::vector<Tensor> outputs = allocate_outputs(*plan);
  execute(*plan, inputs, outputs, progress);
  return outputs;
}

void GraphEngine::run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                      const Progress& progress) {
  const auto plan = plan_for(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    check_output(i, outputs[i], plan->outputs[i].dtype, plan->outputs[i].shape);
  }
  execute(*plan, inputs, outputs, progress);
}

void GraphEngine::run_reusing(std::span<const Tensor> inputs, std::vector<Tensor>& outputs,
                              const Progress& progress) {
  const auto plan = plan_for(inputs);
  for (std::size_t i = 0; const auto& [dtype, shape] : plan->outputs) {
    Tensor& output = outputs[i++];
    if (!output.data() || output.dtype() != dtype || output.shape() != shape)
      output = Tensor(dtype, shape);
  }
  execute(*plan, inputs, outputs, progress);
}

std::shared_ptr<const runtime::Plan> GraphEngine::find_plan(std::span<const Tensor> inputs) {
  const auto matches = [](const std::pair<DType, Shape>& type, const Tensor& tensor) {
    return type.first == tensor.dtype() && type.second == tensor.shape();
  };
  const std::scoped_lock lock(lists_);
  const auto found = std::ranges::find_if(plans_, [&](const CachedPlan& cached) {
    return std::ranges::equal(cached.inputs, inputs, matches);
  });
  if (found == plans_.end()) return nullptr;
  std::rotate(plans_.begin(), found, found + 1);
  return plans_.front().plan;
}

std::shared_ptr<const runtime::Plan> GraphEngine::plan_for(std::span<const Tensor> inputs) {
  if (auto plan = find_plan(inputs)) return plan;
  const std::scoped_lock planning(planning_);
  if (auto plan = find_plan(inputs)) return plan;  // Another caller has just made it.

  const platform::ScopedFloatState float_state;  // Planning may transform weights.
  CachedPlan cached{.plan = std::make_shared<const runtime::Plan>(
                        schedule::make_plan(program_, inputs, threads()))};
  for (const Tensor& input : inputs) cached.inputs.emplace_back(input.dtype(), input.shape());
  const std::scoped_lock lock(lists_);
  if (plans_.size() == kMaxPlans) plans_.pop_back();
  return plans_.insert(plans_.begin(), std::move(cached))->plan;
}

void GraphEngine::execute(const runtime::Plan& plan, std::span<const Tensor> inputs,
                          std::span<Tensor> outputs, const Progress& progress) {
  std::unique_lock lock(lists_);
  if (idle_executors_.empty())
    idle_executors_.push_back(std::make_unique<runtime::Executor>(*pool_));
  std::unique_ptr<runtime::Executor> executor = std::move(idle_executors_.back());
  idle_executors_.pop_back();
  lock.unlock();

  executor->run(plan, inputs, outputs, progress);

  lock.lock();
  idle_executors_.push_back(std::move(executor));
}

Profile GraphEngine::profile(std::span<const Tensor> inputs, int runs) {
  const auto plan = plan_for(inputs);
  std::vector<Tensor> outputs = allocate_outputs(*plan);
  const kernels::Kernels& kernels = program_.target().kernels;
  const double rate = measure_multiply_adds_per_second(kernels);
  runtime::Executor executor(*pool_);
  Profile result = runtime::profile(executor, *plan, inputs, outputs, runs,
                                    lower::CostModel::kMultiplyAddsPerCycle / rate);
  result.threads = threads();
  result.instruction_set = kernels.name;
  result.peak_flops_per_second = 2 * rate * kernels.lanes * threads();
  const Bandwidths& bandwidths = measure_bandwidths(*pool_);
  result.cache_bytes_per_second = bandwidths.cache;
  result.memory_bytes_per_second = bandwidths.memory;
  return result;
}

std::shared_ptr<stream::Pipeline> GraphEngine::pipeline(int axis) {
  const std::scoped_lock planning(planning_);
  if (!pipelines_[axis])
    pipelines_[axis] =
        std::make_shared<stream::Pipeline>(program_.graph(), axis, program_.target());
  return pipelines_[axis];
}

}  // namespace swath
