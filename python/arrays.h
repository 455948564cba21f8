// Passes elements between numpy arrays and tensors, with no copy wherever the layout allows.
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "swath/tensor.h"

namespace swath::python {

// Shares the elements of `array`, or of a copy if they are strided, unaligned or byte-swapped.
// Their type never changes. `name` is the input's, for errors.
Tensor to_tensor(nanobind::handle array, std::string_view name);

// Shares the elements of an output array, or throws.
Tensor to_writable_tensor(nanobind::handle array, std::string_view name);

// A writable array that shares the elements of `tensor` and keeps them alive.
nanobind::object to_array(Tensor tensor);

}  // namespace swath::python
