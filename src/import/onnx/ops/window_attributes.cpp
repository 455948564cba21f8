#include "import/onnx/ops/window_attributes.h"

#include <algorithm>

namespace swath::import::onnx {
namespace {

// A window multiplies two extents without checking for overflow.
constexpr int64_t kMaxExtent = int64_t{1} << 30;

void expect_in_range(std::string_view name, const Shape& extents, int64_t least) {
  for (const int64_t extent : extents) {
    if (extent < least) throw malformed("{} {} must be at least {}", name, extents, least);
    if (extent > kMaxExtent) throw past_limit("{} {} is too large", name, extents);
  }
}

// Nothing if the node's own pads apply.
std::optional<ir::Padding> read_auto_pad(Node& node) {
  return node.choice<std::optional<ir::Padding>>("auto_pad",
                                                 {{"NOTSET", std::nullopt},
                                                  {"", std::nullopt},
                                                  {"VALID", ir::Padding::kExplicit},
                                                  {"SAME_UPPER", ir::Padding::kSameUpper},
                                                  {"SAME_LOWER", ir::Padding::kSameLower}});
}

}  // namespace

Shape read_extents(Node& node, std::string_view name, std::size_t length, int64_t least) {
  Shape extents = node.attribute<Shape>(name).value_or(Shape(length, least));
  expect_length(name, extents.size(), length);
  expect_in_range(name, extents, least);
  return extents;
}

ir::Window read_window(Node& node, const Shape& taps, bool is_pool) {
  expect_in_range("the kernel's shape", taps, 1);
  const std::size_t rank = taps.size();
  const Shape strides = read_extents(node, "strides", rank, 1);
  const Shape dilations = read_extents(node, "dilations", rank, 1);
  const Shape pads = read_extents(node, "pads", 2 * rank, 0);
  const auto auto_pad = read_auto_pad(node);
  if (auto_pad && pads != Shape(2 * rank, 0)) {
    throw malformed("pads {} cannot be combined with auto_pad", pads);
  }
  // The specification gives auto_pad the same output sizes in both modes.
  const bool keeps_overhang = is_pool && node.flag("ceil_mode") && !auto_pad;

  ir::Window window;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    window.push_back({.taps = taps[axis],
                      .stride = strides[axis],
                      .dilation = dilations[axis],
                      .pad_begin = pads[axis],
                      .pad_end = pads[rank + axis],
                      .padding = auto_pad.value_or(ir::Padding::kExplicit),
                      .keeps_overhang = keeps_overhang});
  }
  return window;
}

ir::Window with_padding_resolved(ir::Window window, const Operand& x) {
  for (int index = 0; index < std::ssize(window); ++index) {
    ir::WindowAxis& axis = window[index];
    const ir::Dim size = x.size(2 + index);
    if (size.is_number()) {
      axis = axis.resolved(size.number());
    } else if (axis.stride == 1) {
      axis = axis.resolved(1);
    }
  }
  return window;
}

ir::Window read_kernel_window(Node& node, const Operand& weights) {
  const Operand x = node.input_with_rank(0, 3);
  if (weights.rank() != x.rank()) {
    throw malformed("the weights {} and the data {} differ in rank", weights.shape(), x.shape());
  }
  const auto taps = ir::numbers(sizes_between(weights.shape(), 2, weights.rank()));
  if (!taps) throw Deferred{};
  const Shape declared = node.attribute<Shape>("kernel_shape").value_or(*taps);
  if (declared != *taps) {
    throw malformed("kernel_shape is {}, but the weights are {}", declared, weights.shape());
  }
  return read_window(node, *taps);
}

ir::Window read_pool_window(Node& node, const Operand& x) {
  node.input_with_rank(0, 3);
  const auto taps = node.required<Shape>("kernel_shape");
  expect_length("kernel_shape", taps.size(), x.rank() - 2);
  return with_padding_resolved(read_window(node, taps, /*is_pool=*/true), x);
}

Operand pool(const Operand& x, ir::Pool::Kind kind, ir::Window window) {
  return x.to_channels_last().then(ir::Pool{kind, std::move(window)}).to_channels_first();
}

Operand average_pool_of(Node& node, const Operand& x) {
  using enum ir::Pool::Kind;
  return pool(x, node.flag("count_include_pad") ? kAverageWithPadding : kAverage,
              read_pool_window(node, x));
}

}  // namespace swath::import::onnx
