// Runs one graph: its program, its plans, and the memory to run them.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "api/engine.h"
#include "lower/program.h"
#include "runtime/executor.h"

namespace swath {

class GraphEngine final : public Model::Engine {
 public:
  // Optimises the graph and packs its weights.
  GraphEngine(const ir::Graph& graph, const lower::Target& target,
              std::shared_ptr<platform::ThreadPool> pool,
              std::vector<std::string> unused_inputs = {});

  int threads() const override { return pool_->threads(); }
  std::vector<Tensor> run(std::span<const Tensor> inputs, const Progress& progress) override;
  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
           const Progress& progress) override;
  void run_reusing(std::span<const Tensor> inputs, std::vector<Tensor>& outputs,
                   const Progress& progress) override;
  Profile profile(std::span<const Tensor> inputs, int runs) override;
  std::shared_ptr<stream::Pipeline> pipeline(int axis) override;

  // Checks the inputs' types and shapes, unless a recent call had the same.
  std::shared_ptr<const runtime::Plan> plan_for(std::span<const Tensor> inputs);

 private:
  struct CachedPlan {
    std::vector<std::pair<DType, Shape>> inputs;
    std::shared_ptr<const runtime::Plan> plan;
  };

  std::shared_ptr<const runtime::Plan> find_plan(std::span<const Tensor> inputs);
  void execute(const runtime::Plan& plan, std::span<const Tensor> inputs, std::span<Tensor> outputs,
               const Progress& progress);

  std::mutex planning_;  // Guards the program, and is never held by a run of known shapes.
  lower::Program program_;
  std::map<int, std::shared_ptr<stream::Pipeline>> pipelines_;  // By axis.
  std::shared_ptr<platform::ThreadPool> pool_;

  std::mutex lists_;
  std::vector<CachedPlan> plans_;  // The most recently used first.
  std::vector<std::unique_ptr<runtime::Executor>> idle_executors_;
};

}  // namespace swath
