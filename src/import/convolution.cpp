#include "import/convolution.h"

#include <algorithm>

#include "base/element.h"
#include "base/errors.h"
#include "import/quantized.h"
#include "ir/elements.h"

namespace swath::import {
namespace {

bool has_batch(DataFormat format) {
  return format == DataFormat::kNCHW || format == DataFormat::kNHWC;
}
bool has_channels_first(DataFormat format) {
  return format == DataFormat::kNCHW || format == DataFormat::kCHW;
}

// The axes of the weights in the order O, I, spatial.
Axes kernel_order(const ir::Constant& weights, const ConvForm& form) {
  const auto rank = static_cast<int>(weights.shape().size());
  if (rank < 3 || !(form.quantization ? ir::is_byte(weights.dtype()) : is_float(weights.dtype()))) {
    throw malformed("the weights must be {} with at least 3 axes, but are {}{}",
                    form.quantization ? "int8 or uint8" : "floats, or come with a quantization,",
                    name_of(weights.dtype()), weights.shape());
  }
  const KernelFormat format = form.kernel_format;
  if (format == KernelFormat::kOIHW) return axis_range(0, rank);
  const bool is_hwio = format == KernelFormat::kHWIO;
  Axes order = is_hwio ? axis_range(0, rank - 2) : axis_range(1, rank - 1);
  order.insert(order.begin(), {is_hwio ? rank - 1 : 0, is_hwio ? rank - 2 : rank - 1});
  return order;
}

template <typename T>
const T& entry(std::string_view name, const std::vector<T>& list, std::size_t axis,
               std::size_t axes) {
  if (list.size() != 1 && list.size() != axes) {
    throw malformed("{} is {}, but the weights have {} spatial axes", name, list, axes);
  }
  return list[list.size() == 1 ? 0 : axis];
}

ir::WindowAxis window_axis(const ConvForm& form, const Shape& taps, std::size_t index) {
  const auto [begin, end] = entry("the padding", form.pads, index, taps.size());
  const int64_t added = entry("output_padding", form.output_padding, index, taps.size());
  ir::WindowAxis axis{.taps = taps[index],
                      .stride = entry("strides", form.strides, index, taps.size()),
                      .dilation = entry("dilations", form.dilations, index, taps.size()),
                      .pad_begin = begin,
                      .pad_end = end};
  if (std::min({begin, end, added}) < 0) {
    throw malformed("the padding {} and output_padding {} cannot be negative", form.pads,
                    form.output_padding);
  }
  if (added != 0 && !form.transposed) throw malformed("output_padding is for the transposed form");
  if (form.padding != Padding::kExplicit) {
    if (begin != 0 || end != 0) throw malformed("the pads {} contradict same padding", form.pads);
    axis.padding =
        form.padding == Padding::kSameUpper ? ir::Padding::kSameUpper : ir::Padding::kSameLower;
    if (form.transposed) {
      crop_evenly(axis,
                  checked_add(checked_multiply(axis.taps - 1, axis.dilation), 1 - axis.stride));
    }
  }
  axis.pad_end = checked_add(axis.pad_end, -added);
  return axis;
}

ir::Requantization requantization_of(const Quantization& given) {
  const auto as_byte = [&](std::int32_t value) {
    return unsigned_zero_point(value, given.output_dtype);
  };
  ir::Requantization rule{.rounding = given.rounding,
                          .zero_point = as_byte(given.output_zero_point)};
  if (given.multipliers.empty() && given.shifts.empty()) {
    rule = ir::Requantization::of_product(given.rounding, given.input_scale, given.weight_scales,
                                          given.output_scale, rule.zero_point);
  } else if (given.rounding == Rounding::kOnnx || given.multipliers.size() != given.shifts.size()) {
    throw malformed("multipliers need one shift each, and one of TFLite's roundings");
  }
  for (std::size_t i = 0; i < given.multipliers.size(); ++i) {
    if (given.multipliers[i] < 0 || !ir::FixedPoint::kShifts.contains(given.shifts[i])) {
      throw malformed("a multiplier is at least 0 and its shift from -31 to 30, not {} and {}",
                      given.multipliers[i], given.shifts[i]);
    }
    rule.multipliers.push_back({given.multipliers[i], given.shifts[i]});
  }
  if (given.output_min) rule.low = as_byte(*given.output_min);
  if (given.output_max) rule.high = as_byte(*given.output_max);
  if (rule.low > rule.high) throw malformed("output_min is above output_max");
  return rule;
}

Operand convolve_quantized(const Operand& x, ir::Conv op, const Operand& kernel,
                           const Operand& bias, const Quantization& given) {
  const int64_t filters = kernel.size(0).number();
  for (const int64_t count :
       {std::ssize(given.weight_scales), std::ssize(given.weight_zero_points)}) {
    if (count != 1 && count != filters)
      throw malformed("{} weight scales or zero points do not suit {} filters", count, filters);
  }
  for (const std::int32_t zero_point : given.weight_zero_points)
    unsigned_zero_point(zero_point, kernel.dtype());
  const IntegerWeights weights{
      kernel, x.table({std::ssize(given.weight_zero_points)}, given.weight_zero_points)};
  if (x.dtype() == DType::kFloat32) {
    if (bias.shape() != ir::Dims{filters})
      throw malformed("expected a bias of shape [{}], but got {}", filters, bias.shape());
    return convolve_hybrid(x, op, weights, given.weight_scales,
                           hybrid_is_asymmetric(given.weight_scales, op.groups)) +
           bias;
  }
  unsigned_zero_point(given.input_zero_point, x.dtype());
  if (given.output_dtype != DType::kInt32) {
    op.requantization = requantization_of(given);
  } else if (given.output_min || given.output_max) {
    throw malformed("output_min and output_max need an 8-bit output");
  }
  return from_unsigned(convolve_integers(x, x.scalar(given.input_zero_point), op, weights, bias),
                       given.output_dtype);
}

}  // namespace

Operand outputs_first(const Operand& weights, int64_t groups) {
  ir::Dims shape = weights.shape();
  const ir::Dim group_inputs = floor_div(shape[0], groups);
  const ir::Dim group_outputs = shape[1];
  if (shape[0].is_number() && group_inputs * groups != shape[0]) {
    throw malformed("the weights {} do not divide into {} groups", shape, groups);
  }
  const ir::Dim taps = ir::product(sizes_between(shape, 2, weights.rank()));
  shape[0] = group_outputs * groups;
  shape[1] = group_inputs;
  return weights.reshape({groups, group_inputs, group_outputs, taps})
      .transpose({0, 2, 1, 3})
      .reshape(shape);
}

void crop_evenly(ir::WindowAxis& axis, int64_t total) {
  const int64_t half = std::max<int64_t>(total, 0) / 2;
  const bool odd_one_is_last = total < 0 || axis.padding == ir::Padding::kSameUpper;
  axis.pad_begin = odd_one_is_last ? half : total - half;
  axis.pad_end = total - axis.pad_begin;
  axis.padding = ir::Padding::kExplicit;
}

ir::Type input_type(ir::Builder& builder, const ir::Constant& weights, const ConvForm& form) {
  const Axes order = kernel_order(weights, form);
  if (form.groups < 1) throw malformed("groups must be positive, not {}", form.groups);
  const int64_t channels = form.transposed
                               ? weights.shape()[order[0]]
                               : checked_multiply(weights.shape()[order[1]], form.groups);
  ir::Dims shape;
  for (std::size_t axis = 2; axis < order.size(); ++axis) {
    shape.push_back(builder.new_symbol(formatted("size{}", axis - 2)));
  }
  shape.insert(has_channels_first(form.data_format) ? shape.begin() : shape.end(), channels);
  if (has_batch(form.data_format)) shape.insert(shape.begin(), builder.new_symbol("batch"));
  return {form.quantization ? form.quantization->input_dtype : weights.dtype(), std::move(shape)};
}

Operand convolve(const Operand& x, const ir::Constant& weights,
                 const std::optional<ir::Constant>& bias, const ConvForm& form) {
  ir::Builder& builder = x.builder();
  Operand kernel =
      Operand(builder, builder.constant(weights)).transpose(kernel_order(weights, form));
  const Shape taps = *ir::numbers(sizes_between(kernel.shape(), 2, kernel.rank()));
  if (form.kernel_shape.value_or(taps) != taps) {
    throw malformed("kernel_shape is {}, but the weights {} have {}", *form.kernel_shape,
                    weights.shape(), taps);
  }
  ir::Conv op{.groups = form.groups, .transposed = form.transposed};
  for (std::size_t axis = 0; axis < taps.size(); ++axis)
    op.window.push_back(window_axis(form, taps, axis));
  if (form.transposed) kernel = outputs_first(kernel, form.groups);
  const DType bias_dtype = is_float(x.dtype()) ? x.dtype() : DType::kInt32;
  const Operand added(builder, bias ? builder.constant(*bias)
                                    : builder.full(bias_dtype, {kernel.size(0).number()}, 0));

  Operand data = has_batch(form.data_format) ? x : x.unsqueeze({0});
  if (data.rank() != kernel.rank()) {
    throw malformed("the input {} and the weights {} differ in their spatial axes", x.shape(),
                    weights.shape());
  }
  if (has_channels_first(form.data_format)) data = data.to_channels_last();
  Operand y = form.quantization ? convolve_quantized(data, op, kernel, added, *form.quantization)
                                : data.then(op, {kernel, added});
  if (has_channels_first(form.data_format)) y = y.to_channels_first();
  return has_batch(form.data_format) ? y : y.squeeze({0});
}

}  // namespace swath::import
