#pragma once

#include <nanobind/nanobind.h>

namespace swath::python {

// swath.TensorInfo and swath.Metadata.
void bind_descriptions(nanobind::module_& module);

}  // namespace swath::python
