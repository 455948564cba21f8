// The arguments and results of a call that runs a model.

#pragma once

#include <nanobind/nanobind.h>

#include "arrays.h"
#include "swath/model.h"

namespace swath::python {

// Throws the error that Python has set if there is no result.
nanobind::object checked(PyObject* result);

nanobind::object to_python_name(const std::string& name);
std::string from_python_name(nanobind::handle name);

nanobind::dict to_dict(const std::vector<TensorInfo>& infos, std::vector<Tensor> tensors);

// Any mapping will do, such as what numpy.load returns. dict() knows one by the same method.
inline bool is_mapping(nanobind::handle object) {
  return PyDict_Check(object.ptr()) ||
         (PyObject_CheckBuffer(object.ptr()) == 0 && nanobind::hasattr(object, "keys"));
}

// Calls `use` with one tensor, or with tensors by name.
template <typename Use>
nanobind::dict with_tensors(nanobind::handle inputs, const std::vector<TensorInfo>& infos,
                            const Use& use) {
  if (!is_mapping(inputs)) {
    return use(to_tensor(inputs, infos.empty() ? "" : infos.front().name.c_str()));
  }
  std::map<std::string, Tensor> tensors;
  for (const nanobind::handle key : inputs) {
    const std::string name = from_python_name(key);
    tensors.emplace(name, to_tensor(nanobind::object(inputs[key]), name));
  }
  return use(tensors);
}

}  // namespace swath::python
