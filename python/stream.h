#pragma once

#include <nanobind/nanobind.h>

#include "swath/model.h"

namespace swath::python {

void bind_stream(nanobind::module_& module, nanobind::class_<Model>& model);

}  // namespace swath::python
