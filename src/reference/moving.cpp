// The operations that rearrange elements. They copy bytes, and so keep even the payload of a NaN.
#include <algorithm>
#include <cstring>
#include <vector>

#include "reference/families.h"
#include "reference/indexing.h"

namespace swath::reference {
namespace {

using ir::Pad;

Tensor copy(const Tensor& data, const ir::View& view, const Shape& shape) {
  Tensor result(data.dtype(), shape);
  visit_element_type(data.dtype(), [&]<typename T>(std::type_identity<T>) {
    const auto* from = static_cast<const std::byte*>(data.data());
    T* to = static_cast<T*>(result.data());
    view.for_each([&](int64_t offset) { std::memcpy(to++, from + offset * sizeof(T), sizeof(T)); });
  });
  return result;
}

Tensor concatenate(Tensors parts, int axis, const Shape& shape) {
  Tensor result(parts[0].dtype(), shape);
  const AroundAxis around(shape, axis);
  const int64_t step_bytes = around.inner * static_cast<int64_t>(size_of(result.dtype()));
  auto* to = static_cast<std::byte*>(result.data());
  for (int64_t row = 0; row < around.outer; ++row) {
    for (const Tensor& part : parts) {
      const int64_t row_bytes = part.shape()[axis] * step_bytes;
      to = std::copy_n(static_cast<const std::byte*>(part.data()) + row * row_bytes, row_bytes, to);
    }
  }
  return result;
}

Tensor pad_with_constant(const Tensor& data, int axis, int64_t begin, int64_t end, double value) {
  const auto with_size = [&](int64_t size) {
    Shape shape = data.shape();
    shape[axis] = size;
    return shape;
  };
  const Tensor parts[] = {ir::filled(data.dtype(), with_size(begin), value), data,
                          ir::filled(data.dtype(), with_size(end), value)};
  return concatenate(parts, axis, with_size(begin + data.shape()[axis] + end));
}

// The element that stands at `position`, which may be outside the axis.
int64_t padding_source(Pad::Mode mode, int64_t position, int64_t size) {
  if (mode == Pad::Mode::kWrap) return position - floor_div(position, size) * size;
  const int64_t edge = std::clamp<int64_t>(position, 0, size - 1);
  return mode == Pad::Mode::kEdge ? edge : edge - (position - edge);
}

Tensor pad_from_data(const Tensor& data, int axis, int64_t begin, int64_t end, Pad::Mode mode) {
  const int64_t size = data.shape()[axis];
  std::vector<int64_t> sources(begin + size + end);
  for (int64_t i = 0; i < std::ssize(sources); ++i)
    sources[i] = padding_source(mode, i - begin, size);
  return take(data, axis, sources);
}

}  // namespace

Tensor compute(const ir::Reshape& /*op*/, Tensors inputs, const Shape& shape) {
  return inputs[0].reshaped(shape);
}

Tensor compute(const ir::Transpose& op, Tensors inputs, const Shape& shape) {
  return copy(inputs[0], ir::View(inputs[0].shape()).transposed(op), shape);
}

Tensor compute(const ir::Slice& op, Tensors inputs, const Shape& shape) {
  return copy(inputs[0], ir::View(inputs[0].shape()).sliced(op), shape);
}

Tensor compute(const ir::Broadcast& /*op*/, Tensors inputs, const Shape& shape) {
  return copy(inputs[0], ir::View(inputs[0].shape()).broadcast_to(shape), shape);
}

Tensor compute(const ir::Concat& op, Tensors inputs, const Shape& shape) {
  return concatenate(inputs, op.axis, shape);
}

Tensor compute(const Pad& op, Tensors inputs, const Shape& /*shape*/) {
  Tensor result = inputs[0];
  for (int axis = 0; axis < result.rank(); ++axis) {
    const int64_t begin = op.axes[axis].begin.number();
    const int64_t end = op.axes[axis].end.number();
    if (begin == 0 && end == 0) continue;
    result = op.mode == Pad::Mode::kConstant ? pad_with_constant(result, axis, begin, end, op.value)
                                             : pad_from_data(result, axis, begin, end, op.mode);
  }
  return result;
}

Tensor compute(const ir::Gather& op, Tensors inputs, const Shape& shape) {
  std::vector<int64_t> sources = ir::widen<int64_t>(inputs[1]);
  for (int64_t& index : sources) index = ir::resolve_index(index, inputs[0].shape()[op.axis]);
  return take(inputs[0], op.axis, sources).reshaped(shape);
}

Tensor compute(const ir::DimTensor& op, Tensors /*inputs*/, const Shape& shape) {
  return ir::narrow(ir::numbers(op.elements).value(), op.dtype, shape);
}

}  // namespace swath::reference
