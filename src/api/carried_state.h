// Runs a model some of whose inputs are what some of its outputs were in the run before.

#pragma once

#include "api/engine.h"

namespace swath {

class CarriedState {
 public:
  struct Link {
    std::size_t input;
    std::size_t output;
    std::optional<Tensor> initial;  // Otherwise zeros.
  };

  CarriedState(std::shared_ptr<Model::Engine> inner, std::vector<Link> links);

  Model::Engine& inner() const { return *inner_; }
  // Those that carry nothing. The calls below take and give these.
  const Model::Engine::Ports& ports() const { return ports_; }

  std::vector<Tensor> run(std::span<const Tensor> inputs, const Progress& progress);
  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs, const Progress& progress);
  void reset() { has_started_ = false; }

  // All of the inner engine's.
  std::span<const Tensor> with_state(std::span<const Tensor> inputs);

 private:
  void advance();

  std::shared_ptr<Model::Engine> inner_;
  std::vector<Link> links_;
  Model::Engine::Ports ports_;
  std::vector<std::size_t> free_inputs_;
  std::vector<std::size_t> free_outputs_;

  bool has_started_ = false;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
};

}  // namespace swath
