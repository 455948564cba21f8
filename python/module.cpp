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

nb::dict run(const Model& model, nb::handle inputs, nb::handle callback) {
  const Progress progress = [callback](double share) {
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return callback.is_none() || !callback(share).is(Py_False);
  };
  return with_tensors(inputs, model.inputs(), [&](const auto& tensors) {
    std::vector<Tensor> outputs;
    {
      const nb::gil_scoped_release unlocked;
      outputs = model.run(tensors, progress);
    }
    if (!callback.is_none()) callback(1.0);
    return to_dict(model.outputs(), std::move(outputs));
  });
}

nb::tuple shape_of(const TensorInfo& info) {
  nb::list sizes;
  for (const TensorInfo::Size& size : info.shape) {
    const auto* name = std::get_if<std::string>(&size);
    sizes.append(name ? to_python_name(*name) : nb::cast(std::get<std::int64_t>(size)));
  }
  return nb::tuple(sizes);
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

void bind_tensor_info(nb::module_& module) {
  nb::class_<TensorInfo> type(module, "TensorInfo", "Describes an input or an output of a model.");
  type.attr("__module__") = "swath";
  type.def_prop_ro(
      "name", [](const TensorInfo& info) { return to_python_name(info.name); },
      "Its key in the dictionaries that Model.run takes and returns.");
  type.def_prop_ro(
      "dtype",
      [](const TensorInfo& info) {
        return nb::module_::import_("numpy").attr("dtype")(name_of(info.dtype));
      },
      "The numpy type of its elements.");
  type.def_prop_ro("shape", shape_of, "A number for each fixed size, and a name for each other.");
  type.def_prop_ro(
      "scale",
      [](const TensorInfo& info) {
        return info.quantization ? std::optional(info.quantization->scale) : std::nullopt;
      },
      "If it is quantised, a real value is scale * (integer - zero_point). Otherwise None.");
  type.def_prop_ro(
      "zero_point",
      [](const TensorInfo& info) {
        return info.quantization ? std::optional(info.quantization->zero_point) : std::nullopt;
      },
      "See scale.");
  type.def("__repr__", [](nb::handle_t<TensorInfo> self) {
    const bool is_quantized = !self.attr("scale").is_none();
    const nb::str scale =
        nb::str(is_quantized ? ", scale={0.scale}, zero_point={0.zero_point}" : "").format(self);
    return nb::str("TensorInfo(name={0.name!r}, dtype={0.dtype}, shape={0.shape}{1})")
        .format(self, scale);
  });
}

void bind_model(nb::module_& module) {
  nb::class_<Model> type(module, "Model",
                         "A loaded network. Any number of threads may run it at once.");
  type.attr("__module__") = "swath";
  type.def_prop_ro("inputs", &Model::inputs, nb::rv_policy::copy, "A TensorInfo for each input.");
  type.def_prop_ro("outputs", &Model::outputs, nb::rv_policy::copy,
                   "A TensorInfo for each output.");
  type.def_prop_ro("threads", &Model::threads, "How many threads share one run.");
  type.def("run", run, "inputs"_a.none(), "progress"_a = nb::none(),
           R"(Runs the model, with the GIL released.

Args:
    inputs: A dict of arrays by name, or one array if the model has one input. Each must
        have its input's dtype. Contiguous arrays are read in place, so do not change them
        during the call.
    progress: Is called now and then with the share that is done, and with 1.0 at the end.
        Returning False cancels the run, and so does Ctrl-C.

Returns:
    A dict of new arrays by name, in the order of `outputs`.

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

void bind_load(nb::module_& module) {
  module.def("load", load_model, "source"_a.noconvert(), nb::kw_only(), "threads"_a = 0,
             "precision"_a = "highest", "provider"_a = "swath", "outputs"_a = nb::none(),
             "memory_limit"_a = nb::none(),
             R"(Loads an ONNX, TFLite or Circle model, with the GIL released.

Args:
    source: The path of a file, or its bytes. Neither is needed after the call.
    threads: How many threads share one run, the caller included. 0 means one for each core.
    precision: The accuracy that each layer keeps: that of float32 arithmetic ("highest"), a
        relative error of 1e-5 ("high") or that of bfloat16 ("medium").
    provider: What computes float32 convolutions: "swath", or "onednn" in a build that has it.
    outputs: Names of any of the file's tensors, to return in place of its outputs. What they
        do not need is dropped.
    memory_limit: The most bytes that one run may use beside its inputs, outputs and weights.

Raises:
    Error: The file is missing or malformed, or uses something that swath does not run.)");
}

}  // namespace
}  // namespace swath::python

NB_MODULE(_core, module) {
  // A model that is still referenced at exit is not the user's mistake.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = SWATH_VERSION;
  swath::python::bind_error(module);
  swath::python::bind_tensor_info(module);
  swath::python::bind_model(module);
  swath::python::bind_load(module);
  swath::python::bind_conv(module);
}
