#pragma once

#include <memory>

#include "ir/ops/pointwise.h"
#include "lower/target.h"

namespace swath::lower {

// output = op(x, y) over `box`. For a function of one operand, pass x for y too.
void apply_pointwise(const Target& target, const ir::Pointwise& op, const Box& box, const View& x,
                     const View& y, const View& output);

// Applies each step to `box` of `output` in place. One of two operands takes the next of
// `operands`.
void apply_epilogue(const Target& target, std::span<const ir::Pointwise> steps, const Box& box,
                    std::span<const View> operands, const View& output);

Work pointwise_work(const Target& target, const ir::Pointwise& op, const Box& box);

std::unique_ptr<Stage> make_pointwise(const Target& target, const ir::Pointwise& op);

// For a comparison of float32, or a selection between them. Null for any other function.
std::unique_ptr<Stage> make_choice(const Target& target, const ir::Pointwise& op);

}  // namespace swath::lower
