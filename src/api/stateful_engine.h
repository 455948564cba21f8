// Runs a model whose last inputs are what its last outputs were in the run before.

#pragma once

#include <mutex>

#include "api/graph_engine.h"

namespace swath {

class StatefulEngine final : public Model::Engine {
 public:
  // `initial` has a tensor for each of those inputs.
  StatefulEngine(std::shared_ptr<GraphEngine> inner, std::vector<Tensor> initial);

  int threads() const override { return inner_->threads(); }
  std::vector<Tensor> run(std::span<const Tensor> inputs) override;
  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs) override;
  Profile profile(std::span<const Tensor> inputs, int runs) override;
  void reset() override;

 private:
  // These need the lock.
  void bind(std::span<const Tensor> inputs);
  void advance();

  std::shared_ptr<GraphEngine> inner_;
  std::vector<Tensor> initial_;

  std::mutex mutex_;  // Runs take turns.
  // All of the inner engine's, with the caller's in front.
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
};

}  // namespace swath
