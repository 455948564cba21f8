#include "calls.h"

#include <fmt/format.h>

namespace swath::python {
namespace {

namespace nb = nanobind;

// Nothing makes a file's names valid UTF-8. With this handler any bytes survive the round trip.
constexpr auto kKeepBytes = "surrogateescape";

}  // namespace

nb::object checked(PyObject* result) {
  if (!result) throw nb::python_error();
  return nb::steal(result);
}

nb::object to_python_name(const std::string& name) {
  return checked(PyUnicode_DecodeUTF8(name.data(), std::ssize(name), kKeepBytes));
}

std::string from_python_name(nb::handle name) {
  if (!nb::isinstance<nb::str>(name)) {
    throw Error(Error::Kind::kBadArgument,
                fmt::format("an input's name must be a string, not {}", nb::repr(name).c_str()));
  }
  const nb::bytes bytes(checked(PyUnicode_AsEncodedString(name.ptr(), "utf-8", kKeepBytes)));
  return {bytes.c_str(), bytes.size()};
}

nb::dict to_dict(const std::vector<TensorInfo>& infos, std::vector<Tensor> tensors) {
  nb::dict arrays;
  for (std::size_t i = 0; i < tensors.size(); ++i)
    arrays[to_python_name(infos[i].name)] = to_array(std::move(tensors[i]));
  return arrays;
}

}  // namespace swath::python
