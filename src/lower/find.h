#pragma once

#include <memory>

#include "ir/ops/reducing.h"
#include "lower/target.h"

namespace swath::lower {

// For float32 or uint8 lines of `length` elements.
std::unique_ptr<Stage> make_find(const Target& target, const ir::Find& op, DType dtype,
                                 int64_t length);

}  // namespace swath::lower
