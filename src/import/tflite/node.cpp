#include "import/tflite/node.h"

#include "import/quantized.h"
#include "ir/elements.h"

namespace swath::import::tflite {
namespace {

enum Activation { kNone, kRelu, kReluToOne, kRelu6, kTanh };

Bounds bounds_of(int activation) {
  if (activation == kNone) return {};
  if (activation == kRelu) return {.least = 0};
  if (activation == kReluToOne) return {-1, 1};
  if (activation == kRelu6) return {0, 6};
  throw unsupported("fused activation {} is not supported here", activation);
}

}  // namespace

int64_t Node::input_tensor(int index) const {
  if (!has_input(index)) throw malformed("input {} is missing", index);
  return inputs_[index];
}

int64_t Node::output_tensor(int index) const {
  if (index >= output_count()) throw malformed("output {} is missing", index);
  return outputs_[index];
}

Operand Node::input_of_rank(int index, int rank) const {
  const Operand x = input(index);
  if (x.rank() != rank)
    throw malformed("\"{}\" needs {} axes, but has shape {}", declared(index).name, rank,
                    x.shape());
  return x;
}

Operand Node::raw(int index) const {
  const Declaration& given = declared(index);
  if (given.constant) return {builder(), builder().constant(*given.constant)};
  return given.has_port() ? from_unsigned(input(index), given.dtype) : input(index);
}

Operand Node::real(int index) const {
  const Declaration& given = declared(index);
  if (given.has_port())
    return dequantize(input(index), given.port().scale, given.port().zero_point);
  const Operand x = input(index);
  if (given.scales.empty() || !ir::is_byte(given.dtype)) return x;
  Shape shape(given.shape.size(), 1);
  shape[given.axis] = std::ssize(given.scales);
  return x.then(ir::Dequantize{},
                {x.table(shape, given.scales), x.table(shape, given.zero_points).cast(x.dtype())});
}

ir::Dims Node::known_sizes(int index) const {
  if (auto sizes = builder().dims_in(input(index).value())) return *std::move(sizes);
  throw unsupported("\"{}\" depends on the data, which is not supported", declared(index).name);
}

Shape Node::known_integers(int index) const {
  if (auto integers = ir::numbers(known_sizes(index))) return *std::move(integers);
  throw unsupported("\"{}\" depends on the input's size, which is not supported",
                    declared(index).name);
}

int Node::known_axis(int index, int rank) const {
  const Shape axes = known_integers(index);
  expect_length("the axis", axes.size(), 1);
  return resolve_axis(axes[0], rank);
}

Operand Node::stored(const Operand& result, int index) const {
  const Declaration& given = output(index);
  if (given.has_port() && result.dtype() == DType::kFloat32) {
    return quantize(result, given.port().scale, given.port().zero_point, /*ties_away=*/true);
  }
  if (result.dtype() != (given.has_port() ? DType::kUInt8 : given.dtype)) {
    throw malformed("it gives {}, but \"{}\" is declared as {}", swath::name_of(result.dtype()),
                    given.name, swath::name_of(given.dtype));
  }
  return result;
}

Operand activate(const Operand& x, int activation) {
  if (activation == kNone) return x;
  if (activation == kTanh) return x.apply(Function::kTanh);
  return x.apply(Function::kClamp, bounds_of(activation).least, bounds_of(activation).most);
}

void fuse_activation(ir::Requantization& rule, int activation, float scale) {
  rule.clamp(bounds_of(activation).least, bounds_of(activation).most, scale);
}

ir::WindowAxis window_axis(int padding, const ir::Dim& size, int64_t taps, int64_t stride,
                           int64_t dilation) {
  enum { kSame, kValid };
  if (padding != kSame && padding != kValid)
    throw malformed("{} is not a kind of padding", padding);
  if (std::min({taps, stride, dilation}) < 1)
    throw malformed("a window has {} taps, stride {} and dilation {}", taps, stride, dilation);
  ir::WindowAxis axis{taps, stride, dilation};
  if (padding == kValid) return axis;
  axis.padding = ir::Padding::kSameUpper;
  // With a stride of one, the padding is the same for every size.
  return size.is_number() || stride == 1 ? axis.resolved(size.is_number() ? size.number() : 1)
                                         : axis;
}

}  // namespace swath::import::tflite
