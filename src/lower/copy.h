// Copies between any two layouts, and the stages that do nothing else.
#pragma once

#include <memory>

#include "ir/ops/moving.h"
#include "lower/target.h"

namespace swath::lower {

Work copy_work(const Target& target, const Box& box);

// These take float32 views.
void copy_box(const Target& target, const Box& box, const View& from, const View& to);

// Copies the part of `box` that is in `present`, and fills the rest with `padding`.
void copy_padded(const Target& target, const Box& box, const Box& present, const View& from,
                 const View& to, float padding);

std::unique_ptr<Stage> make_copy(const Target& target, DType dtype);

// For Pad::Mode::kConstant.
std::unique_ptr<Stage> make_constant_pad(const Target& target, const ir::Pad& op,
                                         const Shape& input);

}  // namespace swath::lower
