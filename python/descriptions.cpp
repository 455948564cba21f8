#include "descriptions.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "calls.h"

namespace swath::python {
namespace {

namespace nb = nanobind;

nb::tuple shape_of(const TensorInfo& info) {
  nb::list sizes;
  for (const TensorInfo::Size& size : info.shape) {
    const auto* name = std::get_if<std::string>(&size);
    sizes.append(name ? to_python_name(*name) : nb::cast(std::get<std::int64_t>(size)));
  }
  return nb::tuple(sizes);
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

void bind_metadata(nb::module_& module) {
  nb::class_<Metadata> type(module, "Metadata", "What a model's file says about itself.");
  type.attr("__module__") = "swath";
  const auto add_text = [&](const char* name, std::string Metadata::* field, const char* help) {
    type.def_prop_ro(
        name, [field](const Metadata& self) { return to_python_name(self.*field); }, help);
  };
  add_text("producer", &Metadata::producer, "The program that wrote it.");
  add_text("graph_name", &Metadata::graph_name, "The name of its main graph.");
  add_text("domain", &Metadata::domain, "Its author's namespace.");
  add_text("description", &Metadata::description, "Of the model.");
  add_text("graph_description", &Metadata::graph_description, "Of its main graph.");
  type.def_ro("version", &Metadata::version, "Its author's number for it.");
  type.def_prop_ro(
      "properties",
      [](const Metadata& self) {
        nb::dict properties;
        for (const auto& [key, value] : self.properties)
          properties[to_python_name(key)] = to_python_name(value);
        return properties;
      },
      "A dict of its author's own entries.");
  type.def_prop_ro(
      "external_files",
      [](const Metadata& self) {
        nb::list names;
        for (const std::string& name : self.external_files) names.append(to_python_name(name));
        return names;
      },
      "The files of weights that were read, from the model's folder.");
  type.def("__repr__", [](nb::handle_t<Metadata> self) {
    return nb::str("Metadata(producer={0.producer!r}, graph_name={0.graph_name!r}, properties={1})")
        .format(self, nb::list(self.attr("properties")));
  });
}

}  // namespace

void bind_descriptions(nb::module_& module) {
  bind_tensor_info(module);
  bind_metadata(module);
}

}  // namespace swath::python
