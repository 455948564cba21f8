// All that is behind a Model: the program, its plans, and the threads and memory to run them.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "lower/program.h"
#include "runtime/executor.h"
#include "swath/model.h"

namespace swath {

class Model::Engine {
 public:
  // Optimises the graph and packs its weights. `threads` is at least one.
  Engine(const ir::Graph& graph, const lower::Target& target, int threads);

  const std::vector<TensorInfo>& inputs() const { return inputs_; }
  const std::vector<TensorInfo>& outputs() const { return outputs_; }
  int threads() const { return pool_.threads(); }

  // Checks the inputs' types and shapes, unless a recent call had the same.
  std::shared_ptr<const runtime::Plan> plan_for(std::span<const Tensor> inputs);

  void run(const runtime::Plan& plan, std::span<const Tensor> inputs, std::span<Tensor> outputs);

  Profile profile(const runtime::Plan& plan, std::span<const Tensor> inputs,
                  std::span<Tensor> outputs, int runs);

 private:
  struct CachedPlan {
    std::vector<std::pair<DType, Shape>> inputs;
    std::shared_ptr<const runtime::Plan> plan;
  };

  std::shared_ptr<const runtime::Plan> find_plan(std::span<const Tensor> inputs);

  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;

  std::mutex planning_;  // Guards the program, and is never held by a run of known shapes.
  lower::Program program_;
  platform::ThreadPool pool_;

  std::mutex lists_;
  std::vector<CachedPlan> plans_;  // The most recently used first.
  std::vector<std::unique_ptr<runtime::Executor>> idle_executors_;
};

}  // namespace swath
