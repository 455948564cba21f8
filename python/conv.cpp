// swath._core.PackedConv, which swath/convolution.py gives its keywords and defaults.
#include "conv.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "options.h"
#include "swath/conv.h"

namespace swath::python {
namespace {

namespace nb = nanobind;
using nb::literals::operator""_a;

// From a dict with every field.
std::optional<Quantization> to_quantization(nb::handle fields) {
  if (fields.is_none()) return std::nullopt;
  const auto read = [&]<typename T>(const char* name, T& field) {
    if (nb::try_cast(fields[name], field)) return;
    throw Error(Error::Kind::kBadArgument,
                fmt::format("{} cannot be {}", name, nb::repr(fields[name]).c_str()));
  };
  const auto dtype = [&](const char* name) {
    using enum DType;
    return choose<DType>(
        name, nb::cast<std::string>(fields[name]),
        {{"uint8", kUInt8}, {"int8", kInt8}, {"int32", kInt32}, {"float32", kFloat32}});
  };
  Quantization given{
      .input_dtype = dtype("input_dtype"),
      .output_dtype = dtype("output_dtype"),
      .rounding = choose<Rounding>("rounding", nb::cast<std::string>(fields["rounding"]),
                                   {{"onnx", Rounding::kOnnx},
                                    {"tflite", Rounding::kTflite},
                                    {"tflite_single", Rounding::kTfliteSingle}})};
  read("input_scale", given.input_scale);
  read("input_zero_point", given.input_zero_point);
  read("weight_scale", given.weight_scales);
  read("weight_zero_point", given.weight_zero_points);
  read("output_scale", given.output_scale);
  read("output_zero_point", given.output_zero_point);
  read("output_min", given.output_min);
  read("output_max", given.output_max);
  read("multiplier", given.multipliers);
  read("shift", given.shifts);
  return given;
}

void construct(Conv* self, nb::handle weights, nb::handle bias, const Shape& strides,
               const Shape& dilations, std::int64_t groups, std::string_view padding,
               const std::vector<std::pair<std::int64_t, std::int64_t>>& pads,
               std::string_view data_format, std::string_view kernel_format, bool transposed,
               const Shape& output_padding, const std::optional<Shape>& kernel_shape,
               nb::handle quantization, int threads, std::string_view precision,
               std::string_view provider) {
  using enum DataFormat;
  using enum KernelFormat;
  const ConvForm form{
      .strides = strides,
      .dilations = dilations,
      .groups = groups,
      .padding = choose<Padding>("padding", padding,
                                 {{"valid", Padding::kExplicit},
                                  {"same", Padding::kSameUpper},
                                  {"same_upper", Padding::kSameUpper},
                                  {"same_lower", Padding::kSameLower}}),
      .pads = pads,
      .data_format =
          choose<DataFormat>("data_format", data_format,
                             {{"NCHW", kNCHW}, {"NHWC", kNHWC}, {"CHW", kCHW}, {"HWC", kHWC}}),
      .kernel_format = choose<KernelFormat>("kernel_format", kernel_format,
                                            {{"OIHW", kOIHW}, {"HWIO", kHWIO}, {"OHWI", kOHWI}}),
      .transposed = transposed,
      .output_padding = output_padding,
      .kernel_shape = kernel_shape,
      .quantization = to_quantization(quantization)};
  const Tensor kernel = to_tensor(weights, "w");
  const auto added = bias.is_none() ? std::nullopt : std::optional(to_tensor(bias, "bias"));
  const Options options = make_options(threads, precision, provider);
  const nb::gil_scoped_release unlocked;
  new (self) Conv(kernel, added, form, options);
}

nb::object run(const Conv& conv, nb::handle x) {
  const Tensor input = to_tensor(x, "x");
  Tensor output;
  {
    const nb::gil_scoped_release unlocked;
    output = conv.run(input);
  }
  return to_array(std::move(output));
}

}  // namespace

void bind_conv(nb::module_& module) {
  nb::class_<Conv>(module, "PackedConv")
      .def("__init__", construct, "w"_a, "bias"_a.none(), "strides"_a, "dilations"_a, "groups"_a,
           "padding"_a, "pads"_a, "data_format"_a, "kernel_format"_a, "transposed"_a,
           "output_padding"_a, "kernel_shape"_a.none(), "quantization"_a.none(), "threads"_a,
           "precision"_a, "provider"_a)
      .def("run", run, "x"_a.none())
      .def("output_shape", &Conv::symbolic_output_shape)
      .def("cost", [](const Conv& conv, const Shape& input) {
        const ConvCost cost = conv.cost(input);
        return std::pair(cost.multiply_adds, cost.parameters);
      });
}

}  // namespace swath::python
