// The extension module swath._core. `Model.run` is bound directly, so no Python code runs in a
// call.
#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "arrays.h"
#include "calls.h"
#include "conv.h"
#include "descriptions.h"
#include "options.h"
#include "stream.h"
#include "swath/model.h"

namespace swath::python {
namespace {

namespace nb = nanobind;
using nb::literals::operator""_a;

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Model load_model(const std::variant<Bytes, std::filesystem::path>& source, int threads,
                 std::string_view precision, std::string_view provider,
                 const std::optional<std::vector<nb::str>>& outputs,
                 std::optional<std::int64_t> memory_limit) {
  Options options = make_options(threads, precision, provider);
  options.memory_limit = memory_limit;
  if (outputs && outputs->empty()) throw Error(Error::Kind::kBadArgument, "outputs is empty");
  if (outputs)
    std::ranges::transform(*outputs, std::back_inserter(options.outputs), from_python_name);
  const nb::gil_scoped_release unlocked;
  if (const auto* bytes = std::get_if<Bytes>(&source)) {
    return load(std::as_bytes(std::span(bytes->data(), bytes->size())), options);
  }
  return load(std::get<std::filesystem::path>(source), options);
}

// The caller's arrays, in the order of the outputs.
nb::dict arrange_outputs(const std::vector<TensorInfo>& infos, nb::handle given) {
  const bool is_by_name = is_mapping(given);
  if ((is_by_name ? nb::len(given) : 1) != infos.size())
    throw Error(Error::Kind::kBadArgument,
                fmt::format("out needs an array for each of the model's {} outputs", infos.size()));
  nb::dict arrays;
  for (const TensorInfo& info : infos) {
    const nb::object name = to_python_name(info.name);
    if (is_by_name && PySequence_Contains(given.ptr(), name.ptr()) != 1)
      throw Error(Error::Kind::kBadArgument, fmt::format("out has no array for \"{}\"", info.name));
    arrays[name] = is_by_name ? nb::object(given[name]) : nb::borrow(given);
  }
  return arrays;
}

nb::dict run(const Model& model, nb::handle inputs, nb::handle callback, nb::handle out) {
  const Progress progress = [callback](double share) {
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return callback.is_none() || !callback(share).is(Py_False);
  };
  std::vector<Tensor> outputs;
  const nb::object filled = out.is_none() ? nb::object() : arrange_outputs(model.outputs(), out);
  if (filled) {
    for (const TensorInfo& info : model.outputs())
      outputs.push_back(
          to_writable_tensor(nb::object(filled[to_python_name(info.name)]), info.name));
  }
  return with_tensors(inputs, model.inputs(), [&](const auto& tensors) {
    if (const nb::gil_scoped_release unlocked; filled) {
      model.run(tensors, outputs, progress);
    } else {
      outputs = model.run(tensors, progress);
    }
    if (!callback.is_none()) callback(1.0);
    return filled ? nb::borrow<nb::dict>(filled) : to_dict(model.outputs(), std::move(outputs));
  });
}

void bind_error(nb::module_& module) {
  const nb::object type = checked(PyErr_NewExceptionWithDoc(
      "swath.Error", "A model or a call that swath refuses. The message names the cause.",
      PyExc_Exception, nullptr));
  module.attr("Error") = type;
  nb::register_exception_translator(
      [](const std::exception_ptr& exception, void* python_type) {
        try {
          std::rethrow_exception(exception);
        } catch (const Error& error) {
          // Unlike PyErr_SetString, this accepts a message that quotes invalid UTF-8.
          PyErr_Format(static_cast<PyObject*>(python_type), "%s", error.what());
        }
      },
      type.inc_ref().ptr());
}

void bind_model(nb::module_& module) {
  nb::class_<Model> type(module, "Model",
                         "A loaded network. Any number of threads may run it at once.",
                         nb::dynamic_attr());
  type.attr("__module__") = "swath";
  type.def_prop_ro("inputs", &Model::inputs, nb::rv_policy::copy, "A TensorInfo for each input.");
  type.def_prop_ro("outputs", &Model::outputs, nb::rv_policy::copy,
                   "A TensorInfo for each output.");
  type.def_prop_ro("metadata", &Model::metadata, "What its file says about itself.");
  type.def_prop_ro("threads", &Model::threads, "How many threads share one run.");
  type.def("run", run, "inputs"_a.none(), "progress"_a = nb::none(), nb::kw_only(),
           "out"_a = nb::none(),
           R"(Runs the model, with the GIL released.

Args:
    inputs: A dict of arrays or DLPack tensors by name, or one if the model has one input.
        Each must have its input's dtype. Contiguous ones are read in place, so do not
        change them during the call.
    progress: Is called now and then with the share that is done, and with 1.0 at the end.
        Returning False cancels the run, and so does Ctrl-C.
    out: Contiguous, writable arrays of the outputs' types and shapes to run into, given as
        the inputs are.

Returns:
    A dict of new arrays by name, or those of `out`, in the order of `outputs`.

Raises:
    Error: A name, dtype or shape is wrong. The model stays usable.)");
  bind_stream(module, type);
  type.def("reset", &Model::reset, nb::call_guard<nb::gil_scoped_release>(),
           "Gives a TFLite model's variables their first values again.");
  type.def("__repr__", [](nb::handle_t<Model> self) {
    return nb::str("Model(inputs={0.inputs}, outputs={0.outputs}, threads={0.threads})")
        .format(self);
  });
}

// swath.load documents it.
void bind_load(nb::module_& module) {
  module.def("load", load_model, "source"_a.noconvert(), nb::kw_only(), "threads"_a = 0,
             "precision"_a = "highest", "provider"_a = "swath", "outputs"_a = nb::none(),
             "memory_limit"_a = nb::none());
}

}  // namespace
}  // namespace swath::python

NB_MODULE(_core, module) {
  // A model that is still referenced at exit is not the user's mistake.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = SWATH_VERSION;
  swath::python::bind_error(module);
  swath::python::bind_descriptions(module);
  swath::python::bind_model(module);
  swath::python::bind_load(module);
  swath::python::bind_conv(module);
}
