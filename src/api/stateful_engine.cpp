#include "api/stateful_engine.h"

#include "base/errors.h"

namespace swath {
namespace {

Model::Engine::Ports without_last(Model::Engine::Ports ports, std::size_t count) {
  ports.inputs.resize(ports.inputs.size() - count);
  ports.outputs.resize(ports.outputs.size() - count);
  return ports;
}

}  // namespace

StatefulEngine::StatefulEngine(std::shared_ptr<GraphEngine> inner, std::vector<Tensor> initial)
    : Engine(without_last(inner->ports(), initial.size())),
      inner_(std::move(inner)),
      initial_(std::move(initial)),
      inputs_(ports().inputs.size()),
      outputs_(ports().outputs.size()) {
  for (const Tensor& state : initial_) {
    inputs_.push_back(state.copy());
    outputs_.push_back(state.copy());
  }
}

void StatefulEngine::bind(std::span<const Tensor> inputs) {
  if (inputs.size() != ports().inputs.size())
    throw bad_argument("expected {} inputs, but got {}", ports().inputs.size(), inputs.size());
  std::ranges::copy(inputs, inputs_.begin());
}

void StatefulEngine::advance() {
  inner_->run(inputs_, outputs_);
  std::ranges::swap_ranges(std::span(inputs_).last(initial_.size()),
                           std::span(outputs_).last(initial_.size()));
}

std::vector<Tensor> StatefulEngine::run(std::span<const Tensor> inputs) {
  const std::scoped_lock lock(mutex_);
  bind(inputs);
  const auto plan = inner_->plan_for(inputs_);
  std::vector<Tensor> outputs;
  for (const auto& [dtype, shape] : std::span(plan->outputs).first(ports().outputs.size()))
    outputs.emplace_back(dtype, shape);
  std::ranges::copy(outputs, outputs_.begin());
  advance();
  return outputs;
}

void StatefulEngine::run(std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  const std::scoped_lock lock(mutex_);
  bind(inputs);
  std::ranges::copy(outputs, outputs_.begin());
  advance();
}

Profile StatefulEngine::profile(std::span<const Tensor> inputs, int runs) {
  const std::scoped_lock lock(mutex_);
  bind(inputs);
  return inner_->profile(inputs_, runs);
}

void StatefulEngine::reset() {
  const std::scoped_lock lock(mutex_);
  std::ranges::transform(initial_, std::span(inputs_).last(initial_.size()).begin(), &Tensor::copy);
}

}  // namespace swath
