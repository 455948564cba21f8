// Runs a model whose variables persist from one run to the next. Its runs take turns.

#pragma once

#include <mutex>

#include "api/carried_state.h"
#include "base/errors.h"

namespace swath {

class StatefulEngine final : public Model::Engine {
 public:
  explicit StatefulEngine(CarriedState state) : Engine(state.ports()), state_(std::move(state)) {}

  int threads() const override { return state_.inner().threads(); }

  std::vector<Tensor> run(std::span<const Tensor> inputs, const Progress& progress) override {
    const std::scoped_lock lock(mutex_);
    return state_.run(inputs, progress);
  }

  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
           const Progress& progress) override {
    const std::scoped_lock lock(mutex_);
    state_.run(inputs, outputs, progress);
  }

  Profile profile(std::span<const Tensor> inputs, int runs) override {
    const std::scoped_lock lock(mutex_);
    return state_.inner().profile(state_.with_state(inputs), runs);
  }

  void reset() override {
    const std::scoped_lock lock(mutex_);
    state_.reset();
  }

  std::shared_ptr<stream::Pipeline> pipeline(int /*axis*/) override {
    throw unsupported("a model with variables already streams, by one run after another");
  }

 private:
  std::mutex mutex_;
  CarriedState state_;
};

}  // namespace swath
