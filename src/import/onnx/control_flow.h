// If, Loop and Scan, on the tensors of a run.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "import/onnx/messages.h"

namespace swath::import::onnx {

// Runs one of a node's graphs.
using RunGraph = std::function<std::vector<Tensor>(const GraphProto&, std::vector<Tensor> inputs)>;

// `inputs` has an entry for each that the node lists.
std::vector<Tensor> run_control_flow(const NodeProto& node,
                                     const std::vector<std::optional<Tensor>>& inputs,
                                     const RunGraph& run);

const GraphProto& chosen_branch(const NodeProto& node, const Tensor& condition);

const std::string& required_input(const NodeProto& node, std::size_t index);

// Throws past the limit on the runs of inner graphs.
void expect_few_trips(int64_t trips);

}  // namespace swath::import::onnx
