#include "lower/program.h"

#include <cstring>

#include "base/overloaded.h"
#include "lower/conv/stage.h"
#include "lower/copy.h"
#include "lower/fallback.h"
#include "lower/matmul.h"
#include "lower/pointwise.h"
#include "lower/pool.h"
#include "lower/reduce.h"
#include "lower/resample.h"

namespace swath::lower {
namespace {

using ir::Conv;
using ir::Value;

bool is_relu(const ir::Pointwise& op) { return op.function == Function::kClamp && op.alpha == 0; }

// For each value, whether many of its elements are likely to be zero.
std::vector<bool> find_zeros(const ir::Graph& graph) {
  std::vector<bool> has_zeros(graph.size());
  for (Value value = 0; value < graph.size(); ++value) {
    const ir::Node& node = graph[value];
    if (const auto* conv = node.as<Conv>()) {
      has_zeros[value] = !conv->epilogue.empty() && is_relu(conv->epilogue.back());
    } else if (const auto* pointwise = node.as<ir::Pointwise>()) {
      has_zeros[value] = is_relu(*pointwise);
    } else if (node.as<ir::Concat>() || node.as<ir::Slice>() || node.as<ir::Reshape>() ||
               node.as<ir::Transpose>() || node.as<ir::Pad>()) {
      has_zeros[value] = std::ranges::any_of(node.inputs, [&](Value x) { return has_zeros[x]; });
    }
  }
  return has_zeros;
}

Tensor copy_of(const Tensor& tensor) {
  Tensor copy(tensor.dtype(), tensor.shape());
  if (tensor.size() > 0) std::memcpy(copy.data(), tensor.data(), tensor.size_in_bytes());
  return copy;
}

}  // namespace

Program::Program(ir::Graph graph, const Target& target)
    : graph_(std::move(graph)), target_(target), has_zeros_(find_zeros(graph_)) {
  pack_convolutions();
  own_other_constants();
}

bool Program::can_pack(const ir::Node& node) const {
  if (!node.as<Conv>() || node.type.dtype != DType::kFloat32) return false;
  const ir::Constant* const weights = graph_[node.inputs[Conv::kWeights]].constant();
  return weights && checked_product(weights->shape()) > 0 &&
         graph_[node.inputs[Conv::kBias]].constant();
}

void Program::pack_convolutions() {
  for (Value value = 0; value < graph_.size(); ++value) {
    const ir::Node& node = graph_[value];
    if (!can_pack(node)) continue;
    const auto tensor = [&](int input) { return graph_[node.inputs[input]].constant()->tensor(); };
    const Tensor weights = tensor(Conv::kWeights);
    convolutions_[value] = std::make_shared<PackedConv>(target_, pool_, *node.as<Conv>(), weights,
                                                        tensor(Conv::kBias));
    graph_.restate_constant(node.inputs[Conv::kWeights],
                            {weights.dtype(), weights.shape(),
                             [conv = convolutions_[value]] { return conv->weights(); }});
  }
}

void Program::own_other_constants() {
  std::vector<bool> is_packed(graph_.size());
  for (const auto& [value, conv] : convolutions_) {
    is_packed[graph_[value].inputs[Conv::kWeights]] = true;
  }
  for (Value value = 0; value < graph_.size(); ++value) {
    const ir::Constant* const source = graph_[value].constant();
    if (!source || is_packed[value]) continue;
    graph_.restate_constant(value, ir::Constant(copy_of(source->tensor())));
  }
}

const Tensor& Program::constant(Value value) {
  if (!constants_.contains(value)) constants_[value] = graph_[value].constant()->tensor();
  return constants_[value];
}

Program::Lowered Program::lower(Value value, const ir::Binding& binding) {
  const ir::Node& node = graph_[value];
  const ir::Op op = ir::evaluate_dims(*node.op(), binding.symbols);
  std::vector<Shape> shapes;
  std::vector<DType> dtypes;
  bool suits_kernels = node.type.dtype == DType::kFloat32;
  for (const Value input : node.inputs) {
    shapes.push_back(binding.shapes[input]);
    dtypes.push_back(graph_[input].type.dtype);
    suits_kernels &= dtypes.back() == DType::kFloat32 && checked_product(shapes.back()) > 0;
  }

  Lowered lowered{suits_kernels ? make_stage(value, op, shapes, binding.shapes[value]) : nullptr,
                  node.inputs};
  if (!lowered.stage) {
    lowered.stage = make_fallback(op, std::move(dtypes), std::move(shapes), node.describe());
  } else if (node.as<Conv>()) {
    lowered.inputs.erase(lowered.inputs.begin() + Conv::kWeights,
                         lowered.inputs.begin() + Conv::kGate);
  }
  return lowered;
}

std::unique_ptr<Stage> Program::make_stage(Value value, const ir::Op& op,
                                           std::span<const Shape> inputs, const Shape& output) {
  using Result = std::unique_ptr<Stage>;
  const auto make = Overloaded{
      [&](const Conv& conv) -> Result {
        if (!convolutions_.contains(value)) return nullptr;
        PackedConv& packed = *convolutions_[value];
        const bool has_zeros = has_zeros_[graph_[value].inputs[Conv::kData]];
        return make_conv(target_, conv, packed.algorithm_for(inputs[0], output, has_zeros),
                         packed.bias(), inputs, output);
      },
      [&](const ir::Pool& pool) -> Result {
        return pool.window.empty() ? nullptr : make_pool(target_, pool, inputs[0], output);
      },
      [&](const ir::Pointwise& pointwise) -> Result {
        return kernels::has_kernel(pointwise.function) ? make_pointwise(target_, pointwise)
                                                       : nullptr;
      },
      [&](const ir::Pad& pad) {
        const bool repeats = pad.mode != ir::Pad::Mode::kConstant;
        return (repeats ? make_repeating_pad : make_constant_pad)(target_, pad, inputs[0]);
      },
      [&](const ir::MatMul&) { return make_matmul(target_, inputs[0].back()); },
      [&](const ir::Reduce& reduce) { return make_reduce(target_, reduce, inputs[0]); },
      [&](const ir::Softmax& softmax) { return make_reduce(target_, softmax, inputs[0]); },
      [&](const ir::Normalize& normalize) { return make_reduce(target_, normalize, inputs[0]); },
      [&](const ir::Resize& resize) { return make_resize(target_, resize, inputs[0]); },
      [](const auto&) -> Result { return nullptr; }};
  return std::visit(make, op);
}

}  // namespace swath::lower
