// The stage of a convolution: its gate, its algorithm and its epilogue.
//
// The kernels add a residual and clamp while the sums are in registers. Any further steps of the
// epilogue run over the box just written, which is still in the cache.
#pragma once

#include "ir/ops/windowed.h"
#include "lower/conv/algorithm.h"

namespace swath::lower {

// `inputs` are the shapes of the operation's. The stage takes all but the weights and the bias.
std::unique_ptr<Stage> make_conv(const Target& target, const ir::Conv& op,
                                 std::unique_ptr<ConvAlgorithm> algorithm, const float* bias,
                                 std::span<const Shape> inputs, const Shape& output);

}  // namespace swath::lower
