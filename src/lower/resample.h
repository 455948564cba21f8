// Stages in which each axis picks or blends positions of the same axis of the input, in float32 or
// uint8.
#pragma once

#include <memory>

#include "ir/ops/moving.h"
#include "ir/ops/resize.h"
#include "lower/target.h"

namespace swath::lower {

std::unique_ptr<Stage> make_resize(const Target& target, const ir::Resize& op, DType dtype,
                                   const Shape& input);

// For every mode of Pad but kConstant.
std::unique_ptr<Stage> make_repeating_pad(const Target& target, const ir::Pad& op, DType dtype,
                                          const Shape& input);

// The input that a position in the padding repeats.
int64_t repeated_position(ir::Pad::Mode mode, int64_t position, int64_t size);

}  // namespace swath::lower
