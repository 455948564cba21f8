#pragma once

#include <memory>

#include "ir/ops/pointwise.h"
#include "lower/target.h"

namespace swath::lower {

// output = op(x, y) over `box`. For a function of one operand, pass x for y too.
void apply_pointwise(const Target& target, const ir::Pointwise& op, const Box& box, const View& x,
                     const View& y, const View& output);

Work pointwise_work(const Target& target, const ir::Pointwise& op, const Box& box);

std::unique_ptr<Stage> make_pointwise(const Target& target, const ir::Pointwise& op);

}  // namespace swath::lower
