#include "lower/program.h"

#include <set>

#include "base/overloaded.h"
#include "ir/elements.h"
#include "lower/bytes/pointwise.h"
#include "lower/bytes/pool.h"
#include "lower/conv/changing_weights.h"
#include "lower/conv/doubles.h"
#include "lower/conv/onednn.h"
#include "lower/conv/stage.h"
#include "lower/copy.h"
#include "lower/fallback.h"
#include "lower/find.h"
#include "lower/gather.h"
#include "lower/halves.h"
#include "lower/matmul.h"
#include "lower/pointwise.h"
#include "lower/pool.h"
#include "lower/recurrent.h"
#include "lower/reduce.h"
#include "lower/resample.h"
#include "lower/tiles/matmul.h"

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
  const auto* const conv = node.as<Conv>();
  if (conv == nullptr || (node.type.dtype != DType::kFloat32 && !conv->is_integer)) return false;
  const auto is_constant = [&](int input) {
    return graph_[node.inputs[input]].constant() != nullptr;
  };
  return is_constant(Conv::kWeights) && is_constant(Conv::kBias) &&
         (!conv->is_integer || is_constant(Conv::kWeightZeroPoints)) &&
         ir::product(graph_[node.inputs[Conv::kWeights]].type.shape) != 0;
}

void Program::pack_convolutions() {
  for (Value value = 0; value < graph_.size(); ++value) {
    const ir::Node& node = graph_[value];
    if (!can_pack(node)) continue;
    const Conv& op = *node.as<Conv>();
    const auto tensor = [&](int input) { return graph_[node.inputs[input]].constant()->tensor(); };
    const Tensor weights = tensor(Conv::kWeights);
    const auto restate = [&](const auto& packed) {
      graph_.restate_constant(
          node.inputs[Conv::kWeights],
          {weights.dtype(), weights.shape(), [packed] { return packed->weights(); }});
    };
    if (op.is_integer) {
      const ir::Node& zero_points = graph_[node.inputs[Conv::kZeroPoints]];
      const bool is_known = zero_points.constant() != nullptr && zero_points.type.shape[0] == 1;
      restate(integer_convolutions_[value] = std::make_shared<PackedIntegerConv>(
                  target_, pool_, op, weights, tensor(Conv::kBias), tensor(Conv::kWeightZeroPoints),
                  is_known ? ir::widen<int>(tensor(Conv::kZeroPoints))[0] : 0));
    } else {
      restate(convolutions_[value] =
                  std::make_shared<PackedConv>(target_, pool_, op, weights, tensor(Conv::kBias)));
    }
  }
}

void Program::own_other_constants() {
  std::vector<bool> is_owned(graph_.size());
  for (Value value = graph_.size() - 1; value >= 0; --value) {
    if (is_packed(value)) is_owned[graph_[value].inputs[Conv::kWeights]] = true;
    const ir::Constant* const source = graph_[value].constant();
    if (source != nullptr && !is_owned[value])
      graph_.restate_constant(value, ir::Constant(source->tensor().copy()));
  }
}

const Tensor& Program::constant(Value value) {
  if (!constants_.contains(value)) constants_[value] = graph_[value].constant()->tensor();
  return constants_[value];
}

Program::Lowered Program::lower(Value value, const ir::Binding& binding) {
  const ir::Node& node = graph_[value];
  Call call{value, ir::evaluate_dims(*node.op(), binding.symbols), {}, {}, binding.shapes[value]};
  for (const Value input : node.inputs) {
    call.dtypes.push_back(graph_[input].type.dtype);
    call.inputs.push_back(binding.shapes[input]);
  }
  Lowered lowered{make_stage(call), node.inputs};
  if (!lowered.stage) {
    lowered.stage = make_fallback(call.op, call.dtypes, call.inputs, node.describe());
  } else if (is_packed(value)) {
    if (node.as<Conv>()->is_integer) lowered.inputs.pop_back();
    lowered.inputs.erase(lowered.inputs.begin() + Conv::kWeights,
                         lowered.inputs.begin() + Conv::kGate);
  }
  return lowered;
}

std::unique_ptr<Stage> Program::make_stage(const Call& call) {
  using enum DType;
  const auto is_empty = [](const Shape& shape) { return checked_product(shape) == 0; };
  if (call.inputs.empty() || std::ranges::any_of(call.inputs, is_empty)) return nullptr;
  const ir::Node& node = graph_[call.value];
  const DType first = call.dtypes[0];
  const DType result = node.type.dtype;
  if (const auto* conv = node.as<Conv>()) return make_conv_stage(call, *conv);
  if (const auto* gather = node.as<ir::Gather>();
      gather && call.dtypes == std::vector{kFloat32, kInt64}) {
    return make_gather(*gather, call.inputs[0], call.inputs[1], node.describe());
  }
  if (node.as<ir::Cast>() && std::set{first, result} == std::set{kFloat16, kFloat32})
    return make_half_cast(target_, result);

  if (first == kFloat32 || first == kUInt8) {
    if (const auto* find = node.as<ir::Find>())
      return make_find(target_, *find, first, call.inputs[0].back());
    if (const auto* resize = std::get_if<ir::Resize>(&call.op))
      return make_resize(target_, *resize, first, call.inputs[0]);
    if (const auto* pad = std::get_if<ir::Pad>(&call.op)) {
      const bool repeats = pad->mode != ir::Pad::Mode::kConstant;
      return (repeats ? make_repeating_pad : make_constant_pad)(target_, *pad, first,
                                                                call.inputs[0]);
    }
  }
  const bool is_all_float32 =
      result == kFloat32 && std::ranges::count(call.dtypes, kFloat32) == std::ssize(call.dtypes);
  return is_all_float32 ? make_float_stage(call) : make_byte_stage(call);
}

std::unique_ptr<Stage> Program::make_conv_stage(const Call& call, const Conv& op) {
  const auto& [value, bound, dtypes, inputs, output] = call;
  if (dtypes[0] == DType::kFloat64) return make_conv_of_doubles(target_, op, inputs, output);
  if (!is_packed(value))
    return make_conv_with_changing_weights(target_, op, dtypes, inputs, output);
  Shape data = inputs[Conv::kData];
  if (op.is_integer) return integer_convolutions_[value]->stage_for(data, output);

  PackedConv& packed = *convolutions_[value];
  if (target_.onednn_threads > 0 && op.picks.empty()) {
    if (auto stage = make_onednn_conv(target_, op, packed.weights(), packed.bias(), inputs, output))
      return stage;
  }
  if (!op.picks.empty()) data.back() = op.picked_channels();
  const bool has_zeros = has_zeros_[graph_[value].inputs[Conv::kData]];
  return make_conv(target_, op, packed.algorithm_for(data, output, has_zeros), packed.bias(),
                   inputs, output);
}

std::unique_ptr<Stage> Program::make_float_stage(const Call& call) {
  using Result = std::unique_ptr<Stage>;
  const Shape& input = call.inputs[0];
  const auto make = Overloaded{
      [&](const ir::Recur& recur) -> Result {
        const Value recurrence = graph_[call.value].inputs[ir::Recur::kRecurrence];
        if (!graph_[recurrence].constant()) return nullptr;
        if (!recurrences_.contains(call.value)) {
          recurrences_.emplace(call.value,
                               pack_recurrence(target_, pool_, recur, constant(recurrence)));
        }
        return make_recurrent(target_, recur, recurrences_.at(call.value));
      },
      [&](const ir::Pool& pool) -> Result {
        return pool.window.empty() ? nullptr : make_pool(target_, pool, input, call.output);
      },
      [&](const ir::Pointwise& pointwise) -> Result {
        return kernels::has_kernel(pointwise.function) ? make_pointwise(target_, pointwise)
                                                       : nullptr;
      },
      [&](const ir::MatMul&) {
        return on_tiles_if_quicker(target_, make_matmul(target_, input.back()), input.back(),
                                   call.output);
      },
      [&](const ir::Reduce& reduce) { return make_reduce(target_, reduce, input); },
      [&](const ir::Softmax& softmax) { return make_reduce(target_, softmax, input); },
      [&](const ir::Normalize& normalize) { return make_reduce(target_, normalize, input); },
      [](const auto&) -> Result { return nullptr; }};
  return std::visit(make, call.op);
}

std::unique_ptr<Stage> Program::make_byte_stage(const Call& call) const {
  using enum DType;
  using Result = std::unique_ptr<Stage>;
  const DType first = call.dtypes[0];
  const auto has_one_scale = [&] {
    const auto is_per_image = [](const Shape& shape) {
      return shape.empty() || checked_product(shape) == shape[0];
    };
    return call.dtypes[1] == kFloat32 && is_per_image(call.inputs[1]) &&
           is_per_image(call.inputs[2]);
  };
  const auto make = Overloaded{
      [&](const ir::Quantize& op) -> Result {
        return has_one_scale() && call.dtypes[2] == kUInt8 ? make_quantize(target_, op) : nullptr;
      },
      [&](const ir::Dequantize&) -> Result {
        return has_one_scale() && (first == kUInt8 || first == kInt32)
                   ? make_dequantize(target_, first)
                   : nullptr;
      },
      [&](const ir::Pointwise& op) -> Result {
        return call.dtypes.back() == kFloat32 ? make_choice(target_, op) : nullptr;
      },
      [&](const ir::Lookup& op) { return make_lookup(target_, op); },
      [&](const ir::Combine& op) { return make_combine(target_, op); },
      [&](const ir::Pool& op) -> Result {
        return first == kUInt8 ? make_byte_pool(target_, op, call.inputs[0], call.output) : nullptr;
      },
      [&](const ir::Reduce& op) -> Result {
        return op.averaging ? make_byte_mean(target_, op, call.inputs[0], call.output) : nullptr;
      },
      [](const auto&) -> Result { return nullptr; }};
  return std::visit(make, call.op);
}

}  // namespace swath::lower
