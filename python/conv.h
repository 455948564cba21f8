#pragma once

#include <nanobind/nanobind.h>

namespace swath::python {

void bind_conv(nanobind::module_& module);

}  // namespace swath::python
