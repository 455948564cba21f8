#include "stream/pipeline.h"

#include "reference/interpreter.h"

namespace swath::stream {
namespace {

lower::Target for_streams(lower::Target target) {
  target.streams = true;
  target.onednn_threads = 0;
  return target;
}

}  // namespace

Pipeline::Pipeline(const ir::Graph& graph, int axis, lower::Target target)
    : timeline_(follow_time(graph, axis)),
      program_(std::move(timeline_.graph), for_streams(target)) {}

ir::Binding Pipeline::bind(std::span<const Shape> chunks, int64_t length) const {
  std::vector<Tensor> outlines;
  for (const ir::Port& port : graph().inputs()) {
    Shape shape = chunks[outlines.size()];
    shape[timeline_.tracks[port.value]->axis] = length;
    outlines.push_back(Tensor::borrow(graph()[port.value].type.dtype, std::move(shape), this));
  }
  return ir::bind(graph(), outlines);
}

lower::Program::Lowered Pipeline::lower(ir::Value value, const ir::Binding& binding) {
  const std::scoped_lock lock(mutex_);
  return program_.lower(value, binding);
}

Tensor Pipeline::evaluate(ir::Value value, const ir::Binding& binding) {
  const std::scoped_lock lock(mutex_);
  const ir::Node& node = graph()[value];
  if (node.constant() != nullptr) return program_.constant(value);
  std::vector<Tensor> inputs;
  for (const ir::Value input : node.inputs) inputs.push_back(evaluate(input, binding));
  return reference::evaluate(ir::evaluate_dims(*node.op(), binding.symbols), inputs);
}

}  // namespace swath::stream
