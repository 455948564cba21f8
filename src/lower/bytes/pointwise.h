// The stages that work on single quantised elements.

#pragma once

#include <memory>

#include "ir/ops/quantized.h"
#include "lower/target.h"

namespace swath::lower {

// These take float32 and uint8, or int32 to dequantise, with a scale and a zero point that vary
// only along the first axis.
std::unique_ptr<Stage> make_quantize(const Target& target, const ir::Quantize& op);
std::unique_ptr<Stage> make_dequantize(const Target& target, DType from);

std::unique_ptr<Stage> make_lookup(const Target& target, const ir::Lookup& op);
std::unique_ptr<Stage> make_combine(const Target& target, const ir::Combine& op);

}  // namespace swath::lower
