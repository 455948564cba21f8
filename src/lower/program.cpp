#include "lower/program.h"

#include <set>

#include "base/overloaded.h"
#include "lower/conv/changing_weights.h"
#include "lower/conv/doubles.h"
#include "lower/conv/onednn.h"
#include "lower/conv/stage.h"
#include "lower/copy.h"
#include "lower/fallback.h"
#include "lower/gather.h"
#include "lower/halves.h"
#include "lower/matmul.h"
#include "lower/pointwise.h"
#include "lower/pool.h"
#include "lower/recurrent.h"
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
    graph_.restate_constant(value, ir::Constant(source->tensor().copy()));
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
  for (const Value input : node.inputs) {
    shapes.push_back(binding.shapes[input]);
    dtypes.push_back(graph_[input].type.dtype);
  }

  Lowered lowered{nullptr, node.inputs};
  if (std::ranges::all_of(shapes, [](const Shape& shape) { return checked_product(shape) > 0; })) {
    const auto is_float32 = [](DType dtype) { return dtype == DType::kFloat32; };
    const Shape& output = binding.shapes[value];
    lowered.stage = is_float32(node.type.dtype) && std::ranges::all_of(dtypes, is_float32)
                        ? make_stage(value, op, shapes, output)
                        : make_stage_for_other_types(node, dtypes, shapes, output);
  }
  if (!lowered.stage) {
    lowered.stage = make_fallback(op, std::move(dtypes), std::move(shapes), node.describe());
  } else if (convolutions_.contains(value)) {
    lowered.inputs.erase(lowered.inputs.begin() + Conv::kWeights,
                         lowered.inputs.begin() + Conv::kGate);
  }
  return lowered;
}

std::unique_ptr<Stage> Program::make_stage_for_other_types(const ir::Node& node,
                                                           const std::vector<DType>& dtypes,
                                                           std::span<const Shape> inputs,
                                                           const Shape& output) const {
  using enum DType;
  const DType result = node.type.dtype;
  if (const auto* conv = node.as<Conv>(); conv != nullptr && result == kFloat64) {
    return make_conv_of_doubles(target_, *conv, inputs, output);
  }
  if (const auto* gather = node.as<ir::Gather>();
      gather && dtypes == std::vector{kFloat32, kInt64}) {
    return make_gather(*gather, inputs[0], inputs[1], node.describe());
  }
  if (node.as<ir::Cast>() && std::set{dtypes[0], result} == std::set{kFloat16, kFloat32}) {
    return make_half_cast(target_, result);
  }
  return nullptr;
}

std::unique_ptr<Stage> Program::make_stage(Value value, const ir::Op& op,
                                           std::span<const Shape> inputs, const Shape& output) {
  using Result = std::unique_ptr<Stage>;
  const auto make = Overloaded{
      [&](const Conv& conv) -> Result {
        if (!convolutions_.contains(value)) {
          return make_conv_with_changing_weights(target_, conv, inputs, output);
        }
        PackedConv& packed = *convolutions_[value];
        if (target_.onednn_threads > 0 && conv.picks.empty()) {
          auto stage =
              make_onednn_conv(target_, conv, packed.weights(), packed.bias(), inputs, output);
          if (stage) return stage;
        }
        const bool has_zeros = has_zeros_[graph_[value].inputs[Conv::kData]];
        Shape data = inputs[Conv::kData];
        if (!conv.picks.empty()) data.back() = conv.picked_channels();
        return make_conv(target_, conv, packed.algorithm_for(data, output, has_zeros),
                         packed.bias(), inputs, output);
      },
      [&](const ir::Recur& recur) -> Result {
        const Value recurrence = graph_[value].inputs[ir::Recur::kRecurrence];
        if (!graph_[recurrence].constant()) return nullptr;
        if (!recurrences_.contains(value)) {
          recurrences_.emplace(value, pack_recurrence(target_, pool_, recur, constant(recurrence)));
        }
        return make_recurrent(target_, recur, recurrences_.at(value));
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
