// A convolution whose weights or bias are computed by the run, and so are packed anew each time.
#pragma once

#include "ir/ops/windowed.h"
#include "lower/target.h"

namespace swath::lower {

// Takes all of the operation's inputs, which are float32 or integers, and not empty.
std::unique_ptr<Stage> make_conv_with_changing_weights(const Target& target, const ir::Conv& op,
                                                       const std::vector<DType>& dtypes,
                                                       std::span<const Shape> inputs,
                                                       const Shape& output);

}  // namespace swath::lower
