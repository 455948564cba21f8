#include "api/carried_state.h"

#include "base/errors.h"
#include "ir/elements.h"

namespace swath {
namespace {

// A size that the file leaves open is taken for the batch.
Tensor zeros_for(const TensorInfo& info, std::span<const Tensor> others) {
  const int64_t batch = others.empty() || others[0].rank() == 0 ? 1 : others[0].shape()[0];
  Shape shape;
  for (const TensorInfo::Size& size : info.shape)
    shape.push_back(std::holds_alternative<int64_t>(size) ? std::get<int64_t>(size) : batch);
  return ir::filled(info.dtype, shape, 0);
}

}  // namespace

CarriedState::CarriedState(std::shared_ptr<Model::Engine> inner, std::vector<Link> links)
    : inner_(std::move(inner)),
      links_(std::move(links)),
      inputs_(inner_->ports().inputs.size()),
      outputs_(inner_->ports().outputs.size()) {
  const auto list_free = [&](const std::vector<TensorInfo>& all, std::size_t Link::* end,
                             std::vector<TensorInfo>& infos, std::vector<std::size_t>& places) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (std::ranges::contains(links_, i, end)) continue;
      infos.push_back(all[i]);
      places.push_back(i);
    }
  };
  list_free(inner_->ports().inputs, &Link::input, ports_.inputs, free_inputs_);
  list_free(inner_->ports().outputs, &Link::output, ports_.outputs, free_outputs_);
  ports_.unused_inputs = inner_->ports().unused_inputs;
}

std::span<const Tensor> CarriedState::with_state(std::span<const Tensor> inputs) {
  if (inputs.size() != free_inputs_.size())
    throw bad_argument("expected {} inputs, but got {}", free_inputs_.size(), inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs_[free_inputs_[i]] = inputs[i];
  if (has_started_) return inputs_;
  for (const Link& link : links_)
    inputs_[link.input] =
        link.initial ? link.initial->copy() : zeros_for(inner_->ports().inputs[link.input], inputs);
  return inputs_;
}

std::vector<Tensor> CarriedState::run(std::span<const Tensor> inputs, const Progress& progress) {
  // A run into given outputs has left the caller's tensors here.
  for (const std::size_t place : free_outputs_) {
    if (outputs_[place].data()) outputs_[place] = {};
  }
  inner_->run_reusing(with_state(inputs), outputs_, progress);
  advance();
  std::vector<Tensor> outputs;
  for (const std::size_t place : free_outputs_) outputs.push_back(std::move(outputs_[place]));
  return outputs;
}

void CarriedState::run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                       const Progress& progress) {
  with_state(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs_[free_outputs_[i]] = outputs[i];
  for (const Link& link : links_) {
    const Tensor& state = inputs_[link.input];
    Tensor& spare = outputs_[link.output];
    if (spare.shape() != state.shape() || spare.dtype() != state.dtype())
      spare = Tensor(state.dtype(), state.shape());
  }
  inner_->run(inputs_, outputs_, progress);
  advance();
}

void CarriedState::advance() {
  has_started_ = true;
  for (const Link& link : links_) std::swap(inputs_[link.input], outputs_[link.output]);
}

}  // namespace swath
