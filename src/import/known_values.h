// What a value holds, where that follows from constants and shapes alone.
//
// Formats pass pads, axes and scales as tensors, and exporters compute even constant ones with long
// chains of operators. The core operations take them as attributes.
#pragma once

#include <optional>
#include <vector>

#include "import/operand.h"

namespace swath::import {

// The elements of a small value that is computed from small constants.
std::optional<std::vector<double>> known_numbers(const Operand& x);

// The same for a table of indices, which may be far larger than a list of sizes.
std::optional<Tensor> known_table(const Operand& x);

// A constant in place of `x` if it is such a value and holds integers, and otherwise `x`. The
// builder folds sizes only with constants, and not with what computes one.
Operand fold_if_integers(const Operand& x);

}  // namespace swath::import
