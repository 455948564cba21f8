// The attributes that convolutions and pools share.
#pragma once

#include <string_view>

#include "import/onnx/node.h"
#include "ir/window.h"

namespace swath::import::onnx {

// A list of `length` numbers, none below `least`, which is also the default for each.
Shape read_extents(Node& node, std::string_view name, std::size_t length, int64_t least);

// From strides, dilations, pads, auto_pad and ceil_mode, the last only if `is_pool`.
ir::Window read_window(Node& node, const Shape& taps, bool is_pool = false);

// Makes SAME padding explicit on each axis where it is the same for every input. `x` is
// channels-first.
ir::Window with_padding_resolved(ir::Window window, const Operand& x);

// These check the window against the weights or the channels-first data.
ir::Window read_kernel_window(Node& node, const Operand& weights);
ir::Window read_pool_window(Node& node, const Operand& x);

// Of channels-first data.
Operand pool(const Operand& x, ir::Pool::Kind kind, ir::Window window);
Operand average_pool_of(Node& node, const Operand& x);

}  // namespace swath::import::onnx
