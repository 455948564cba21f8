// The steps of a recurrent layer, each a dot product and a few pointwise kernels.

#pragma once

#include <memory>

#include "ir/ops/recurrent.h"
#include "lower/conv/filters.h"

namespace swath::lower {

// One group for each gate.
Filters pack_recurrence(const Target& target, PagePool& pool, const ir::Recur& op,
                        const Tensor& recurrence);

// Takes all of the operation's inputs, but reads the recurrence as packed.
std::unique_ptr<Stage> make_recurrent(const Target& target, const ir::Recur& op,
                                      const Filters& recurrence);

}  // namespace swath::lower
