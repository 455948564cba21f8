// Runs a script, giving each of its graphs an engine of its own on one pool of threads.
#pragma once

#include <memory>

#include "api/engine.h"
#include "import/import.h"
#include "lower/target.h"
#include "platform/thread_pool.h"

namespace swath {

class ScriptEngine final : public Model::Engine {
 public:
  ScriptEngine(import::Imported imported, const lower::Target& target,
               std::shared_ptr<platform::ThreadPool> pool);

  int threads() const override { return threads_; }
  std::vector<Tensor> run(std::span<const Tensor> inputs, const Progress& progress) override;
  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
           const Progress& progress) override;
  Profile profile(std::span<const Tensor> inputs, int runs) override;
  std::shared_ptr<stream::Pipeline> pipeline(int axis) override;

 private:
  std::vector<Tensor> run_on(const import::Script::Host& host,
                             std::span<const Tensor> inputs) const;

  ir::Graph inputs_;
  std::shared_ptr<import::Script> script_;
  int threads_;
  import::Script::Host host_;
};

}  // namespace swath
