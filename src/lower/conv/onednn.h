// Convolution through oneDNN, in a build that has it.
#pragma once

#include "ir/ops/windowed.h"
#include "lower/target.h"

namespace swath::lower {

bool has_onednn();

// Takes the operation's inputs but for the weights and the bias. Null for a form that oneDNN lacks.
std::unique_ptr<Stage> make_onednn_conv(const Target& target, const ir::Conv& op,
                                        const Tensor& weights, const float* bias,
                                        std::span<const Shape> inputs, const Shape& output);

}  // namespace swath::lower
