#include "swath/model.h"

#include <functional>

#include "api/engine.h"
#include "base/errors.h"

namespace swath {
namespace {

std::vector<std::string_view> names_of(std::span<const TensorInfo> infos) {
  std::vector<std::string_view> names;
  for (const TensorInfo& info : infos) names.push_back(info.name);
  return names;
}

bool overlap(const Tensor& a, const Tensor& b) {
  const auto starts_before_end = [](const Tensor& first, const Tensor& second) {
    return std::less()(static_cast<const std::byte*>(first.data()),
                       static_cast<const std::byte*>(second.data()) + second.size_in_bytes());
  };
  return a.size() > 0 && b.size() > 0 && starts_before_end(a, b) && starts_before_end(b, a);
}

}  // namespace

void check_outputs(std::span<const TensorInfo> infos, std::span<const Tensor> inputs,
                   std::span<const Tensor> outputs) {
  if (outputs.size() != infos.size()) {
    throw bad_argument("expected the outputs {}, but got {} to fill", names_of(infos),
                       outputs.size());
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto overlaps = [&](const Tensor& other) { return overlap(outputs[i], other); };
    if (std::ranges::any_of(inputs, overlaps) || std::ranges::any_of(outputs.first(i), overlaps)) {
      throw bad_argument("output \"{}\" overlaps an input or another output", infos[i].name);
    }
  }
}

std::vector<Tensor> in_order(const Model::Engine::Ports& ports,
                             const std::map<std::string, Tensor>& inputs) {
  const std::vector<TensorInfo>& infos = ports.inputs;
  for (const auto& [name, tensor] : inputs) {
    if (std::ranges::contains(infos, name, &TensorInfo::name)) continue;
    if (std::ranges::contains(ports.unused_inputs, name)) continue;
    throw bad_argument("there is no input \"{}\": the model's inputs are {}", name,
                       names_of(infos));
  }
  std::vector<Tensor> ordered;
  ordered.reserve(infos.size());
  for (const TensorInfo& info : infos) {
    const auto found = inputs.find(info.name);
    if (found == inputs.end()) throw bad_argument("input \"{}\" is missing", info.name);
    ordered.push_back(found->second);
  }
  return ordered;
}

const std::vector<TensorInfo>& Model::inputs() const { return engine_->ports().inputs; }
const std::vector<TensorInfo>& Model::outputs() const { return engine_->ports().outputs; }
const Metadata& Model::metadata() const { return engine_->metadata(); }
int Model::threads() const { return engine_->threads(); }

std::vector<Tensor> Model::run(std::span<const Tensor> inputs, const Progress& progress) const {
  return engine_->run(inputs, progress);
}

std::vector<Tensor> Model::run(const std::map<std::string, Tensor>& inputs,
                               const Progress& progress) const {
  return run(in_order(engine_->ports(), inputs), progress);
}

void Model::run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                const Progress& progress) const {
  check_outputs(engine_->ports().outputs, inputs, outputs);
  engine_->run(inputs, outputs, progress);
}

void Model::run(const std::map<std::string, Tensor>& inputs, std::span<Tensor> outputs,
                const Progress& progress) const {
  run(in_order(engine_->ports(), inputs), outputs, progress);
}

Profile Model::profile(std::span<const Tensor> inputs, int runs) const {
  if (runs < 1) throw bad_argument("a profile needs at least one run, not {}", runs);
  return engine_->profile(inputs, runs);
}

void Model::reset() const { engine_->reset(); }

}  // namespace swath
