// Convolution in float64, which is rare enough to have one algorithm and no packing in advance.
#pragma once

#include "ir/ops/windowed.h"
#include "lower/target.h"

namespace swath::lower {

// Takes the data, weights and bias, none of them empty. Null if there is a gate or an epilogue.
std::unique_ptr<Stage> make_conv_of_doubles(const Target& target, const ir::Conv& op,
                                            std::span<const Shape> inputs, const Shape& output);

}  // namespace swath::lower
