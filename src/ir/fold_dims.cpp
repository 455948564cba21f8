#include "ir/fold_dims.h"

#include <algorithm>

#include "base/errors.h"
#include "ir/elements.h"
#include "ir/view.h"

namespace swath::ir {
namespace {

std::optional<Dim> apply(Function function, const Dim& x, const Dim& y) {
  // clang-format off
  switch (function) {
    case Function::kNegate:   return 0 - x;
    case Function::kAdd:      return x + y;
    case Function::kSubtract: return x - y;
    case Function::kMultiply: return x * y;
    case Function::kDivide:   return truncating_div(x, y);
    case Function::kMinimum:  return min(x, y);
    case Function::kMaximum:  return max(x, y);
    default:                  return std::nullopt;
  }
  // clang-format on
}

// The number of elements in one step along `axis`.
int64_t stride_of(const DimTensor& tensor, int axis) {
  return checked_product(std::span(tensor.shape).subspan(axis + 1));
}

void append(Dims& result, const DimTensor& tensor, int64_t first, int64_t count) {
  result.insert(result.end(), tensor.elements.begin() + first,
                tensor.elements.begin() + first + count);
}

struct Folder {
  std::span<const DimTensor> inputs;
  const Shape& shape;

  std::optional<Dims> operator()(const auto& /*other*/) const { return std::nullopt; }
  std::optional<Dims> operator()(const DimTensor& op) const { return op.elements; }
  std::optional<Dims> operator()(const Reshape& /*op*/) const { return inputs[0].elements; }
  std::optional<Dims> operator()(const Cast& /*op*/) const { return inputs[0].elements; }
  std::optional<Dims> operator()(const Broadcast& /*op*/) const { return repeated(inputs[0]); }

  std::optional<Dims> operator()(const Transpose& op) const {
    return View(inputs[0].shape).transposed(op).read(inputs[0].elements);
  }

  std::optional<Dims> operator()(const Slice& op) const {
    if (!std::ranges::all_of(op.axes, &Dim::is_number, &Slice::Axis::start)) return std::nullopt;
    return View(inputs[0].shape).sliced(op).read(inputs[0].elements);
  }

  std::optional<Dims> operator()(const Concat& op) const {
    Dims result;
    for (int64_t row = 0; row < rows_before(op.axis); ++row) {
      for (const DimTensor& input : inputs) {
        const int64_t length = input.shape[op.axis] * stride_of(input, op.axis);
        append(result, input, row * length, length);
      }
    }
    return result;
  }

  std::optional<Dims> operator()(const Gather& op) const {
    const auto indices = numbers(inputs[1].elements);
    if (!indices) return std::nullopt;
    const int64_t size = inputs[0].shape[op.axis];
    const int64_t stride = stride_of(inputs[0], op.axis);
    Dims result;
    for (int64_t row = 0; row < rows_before(op.axis); ++row) {
      for (const int64_t index : *indices) {
        append(result, inputs[0], (row * size + resolve_index(index, size)) * stride, stride);
      }
    }
    return result;
  }

  std::optional<Dims> operator()(const Pointwise& op) const {
    Dims result = repeated(inputs.front());
    const Dims second = repeated(inputs.back());
    for (std::size_t i = 0; i < result.size(); ++i) {
      const std::optional<Dim> element = apply(op.function, result[i], second[i]);
      if (!element) return std::nullopt;
      result[i] = *element;
    }
    return result;
  }

  Dims repeated(const DimTensor& input) const {
    return View(input.shape).broadcast_to(shape).read(input.elements);
  }

  int64_t rows_before(int axis) const { return checked_product(std::span(shape).first(axis)); }
};

}  // namespace

std::optional<Shape> foldable_shape(const Type& type) {
  // Dims are signed, and so cannot hold every uint64.
  if (!is_integer(type.dtype) || type.dtype == DType::kUInt64) return std::nullopt;
  std::optional<Shape> shape = numbers(type.shape);
  if (!shape) return std::nullopt;
  // An empty tensor's other sizes count too, since loops run over them.
  int64_t extent = 1;
  for (const int64_t size : *shape) extent *= std::max<int64_t>(size, 1);
  return extent <= kMaxFoldedElements ? shape : std::nullopt;
}

std::optional<Dims> fold_dims(const Op& op, std::span<const DimTensor> inputs, const Shape& shape) {
  try {
    return std::visit(Folder{inputs, shape}, op);
  } catch (const Error& error) {
    // Tensors wrap around where Dims overflow, so the operation stays in the graph.
    if (error.kind() == Error::Kind::kLimit) return std::nullopt;
    throw;
  }
}

}  // namespace swath::ir
