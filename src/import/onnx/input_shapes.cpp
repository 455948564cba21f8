#include "import/onnx/input_shapes.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_map>

namespace swath::import::onnx {
namespace {

// What a tensor must be like.
struct Demand {
  std::size_t rank = 0;
  std::size_t axis = 0;
  int64_t size = 0;
};

// Their output has the rank and the axis 1 of their first input.
constexpr auto kKeepChannels =
    std::to_array<std::string_view>({"AveragePool", "LpPool", "MaxPool"});

// Their output has the shape of their first input.
constexpr auto kKeepShape = std::to_array<std::string_view>(
    {"Abs", "BatchNormalization", "Cast", "Clip", "Dropout", "Elu", "Exp", "Identity",
     "InstanceNormalization", "LeakyRelu", "Log", "Neg", "Relu", "Sigmoid", "Sqrt", "Tanh"});

constexpr auto kBroadcast = std::to_array<std::string_view>({"Add", "Div", "Mul", "Sub"});

class Inference {
 public:
  Inference(const GraphProto& graph, const Needed& needed) {
    for (const TensorProto& tensor : graph.initializers) constants_[tensor.name] = &tensor.dims;
    for (const NodeProto* const node : needed.nodes) {
      const auto* const value = node->find<TensorProto>("value");
      if (node->op_type == "Constant" && value != nullptr)
        constants_[node->outputs[0]] = &value->dims;
    }
    for (const NodeProto* const node : std::views::reverse(needed.nodes)) {
      if (node->inputs.empty()) continue;
      if (const auto demand = on_first_input(*node)) demands_[node->inputs[0]] = *demand;
    }
  }

  std::optional<Demand> on(const std::string& name) const {
    const auto found = demands_.find(name);
    return found == demands_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::optional<Demand> on_first_input(const NodeProto& node) const {
    const auto constant =
        node.inputs.size() > 1 ? constants_.find(node.inputs[1]) : constants_.end();
    const Shape* const second = constant != constants_.end() ? constant->second : nullptr;
    if (node.op_type == "Conv" || node.op_type == "ConvTranspose") {
      if (second == nullptr || second->size() < 3) return std::nullopt;
      const auto* const groups = node.find<int64_t>("group");
      const int64_t channels = node.op_type == "ConvTranspose"
                                   ? (*second)[0]
                                   : checked_multiply((*second)[1], groups ? *groups : 1);
      return Demand{second->size(), 1, channels};
    }

    std::optional<Demand> demand = on(node.outputs[0]);
    const auto is_among = [&](const auto& names) {
      return std::ranges::contains(names, node.op_type);
    };
    if (!demand || is_among(kKeepShape)) return demand;
    if (is_among(kKeepChannels) && demand->axis == 1) return demand;
    // Any other operand could be what gives the result its size.
    if (is_among(kBroadcast) && second != nullptr && second->size() < 2 &&
        checked_product(*second) == 1) {
      return demand;
    }
    const auto* const order = node.find<Shape>("perm");
    if (node.op_type != "Transpose" || order == nullptr || order->size() != demand->rank) {
      return std::nullopt;
    }
    demand->axis = static_cast<std::size_t>((*order)[demand->axis]);
    return demand->axis < demand->rank ? demand : std::nullopt;
  }

  std::unordered_map<std::string_view, const Shape*> constants_;
  std::unordered_map<std::string_view, Demand> demands_;
};

}  // namespace

void complete_input_shapes(GraphProto& graph, const Needed& needed) {
  const Inference inference(graph, needed);
  for (ValueInfoProto& input : graph.inputs) {
    const std::optional<Demand> demand = inference.on(input.name);
    if (!demand) continue;
    if (!input.shape) input.shape.emplace(demand->rank);
    if (input.shape->size() != demand->rank) continue;  // The layer itself will say so.
    int64_t& size = (*input.shape)[demand->axis].size;
    if (size < 0) size = demand->size;
  }
}

}  // namespace swath::import::onnx
