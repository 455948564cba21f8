#include "passes/folding.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "base/errors.h"
#include "base/overloaded.h"
#include "reference/interpreter.h"

namespace swath::passes {
namespace {

// A square block of this side fits the L1 cache, and uses several lines of each page that it
// touches.
constexpr int64_t kTransposeBlock = 64;

std::optional<Tensor> transpose_matrix(const Tensor& x, const std::vector<int>& order) {
  if (order != std::vector{1, 0}) return std::nullopt;
  const int64_t rows = x.shape()[0];
  const int64_t columns = x.shape()[1];
  Tensor result(DType::kFloat32, {columns, rows});
  const float* from = x.values<float>().data();
  float* to = result.values<float>().data();
  for (int64_t left = 0; left < columns; left += kTransposeBlock) {
    const int64_t width = std::min(kTransposeBlock, columns - left);
    for (int64_t top = 0; top < rows; top += kTransposeBlock) {
      const int64_t height = std::min(kTransposeBlock, rows - top);
      // Rows a power of two apart evict each other from the cache, so each is read only once.
      std::array<std::array<float, kTransposeBlock>, kTransposeBlock> block;
      for (int64_t row = 0; row < height; ++row) {
        std::copy_n(from + (top + row) * columns + left, width, block[row].begin());
      }
      for (int64_t column = 0; column < width; ++column) {
        float* const line = to + (left + column) * rows + top;
        for (int64_t row = 0; row < height; ++row) line[row] = block[row][column];
      }
    }
  }
  return result;
}

// Where element `index` of a tensor of this shape lies in `repeated`, which is broadcast to it.
int64_t broadcast_index(int64_t index, const Shape& shape, const Shape& repeated) {
  int64_t result = 0;
  int64_t stride = 1;
  for (auto axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    if (repeated[axis] != 1) result += index % shape[axis] * stride;
    index /= shape[axis];
    stride *= repeated[axis];
  }
  return result;
}

// The number of elements in the trailing axes that satisfy `holds`.
template <typename Predicate>
int64_t trailing_elements(const Shape& shape, const Predicate& holds) {
  int64_t count = 1;
  for (auto axis = std::ssize(shape) - 1; axis >= 0 && holds(axis); --axis) count *= shape[axis];
  return count;
}

std::optional<Tensor> scale(const Tensor& x, const Tensor& factors) {
  const Shape& shape = x.shape();
  const Shape& repeated = factors.shape();
  const auto fits = [](int64_t size, int64_t other) { return other == size || other == 1; };
  if (!std::ranges::equal(shape, repeated, fits)) return std::nullopt;

  // A row is a run of elements that share one factor, or that take consecutive ones.
  const int64_t sharing = trailing_elements(shape, [&](auto axis) { return repeated[axis] == 1; });
  const int64_t consecutive =
      trailing_elements(shape, [&](auto axis) { return repeated[axis] == shape[axis]; });
  const int64_t row_size = std::max(sharing, consecutive);

  Tensor result(DType::kFloat32, shape);
  for (int64_t start = 0; start < x.size(); start += row_size) {
    const float* from = x.values<float>().data() + start;
    const float* factor = factors.values<float>().data() + broadcast_index(start, shape, repeated);
    float* to = result.values<float>().data() + start;
    if (row_size == sharing) {
      std::transform(from, from + row_size, to, [one = *factor](float w) { return w * one; });
    } else {
      std::transform(from, from + row_size, factor, to, std::multiplies());
    }
  }
  return result;
}

std::optional<Tensor> sum_rows(const Tensor& x, const ir::Reduce& op) {
  if (x.rank() != 2 || op != ir::Reduce{ir::Reduce::Kind::kSum, {1}}) return std::nullopt;
  const int64_t columns = x.shape()[1];
  Tensor result(DType::kFloat32, {x.shape()[0], 1});
  const float* row = x.values<float>().data();
  for (float& sum : result.values<float>()) {
    sum = static_cast<float>(std::transform_reduce(row, row + columns, 0.0, std::plus(),
                                                   [](float term) { return double{term}; }));
    row += columns;
  }
  return result;
}

std::optional<Tensor> fold_float_weights(const ir::Op& op, std::span<const Tensor> operands) {
  const Tensor& x = operands[0];
  if (x.dtype() != DType::kFloat32) return std::nullopt;
  const Overloaded fast_loop{
      [&](const ir::Transpose& transpose) { return transpose_matrix(x, transpose.order); },
      [&](const ir::Reduce& reduce) { return sum_rows(x, reduce); },
      [&](const ir::Pointwise& pointwise) {
        return pointwise.function == Function::kMultiply ? scale(x, operands[1]) : std::nullopt;
      },
      [](const auto&) { return std::optional<Tensor>(); }};
  return std::visit(fast_loop, op);
}

}  // namespace

bool can_fold(const ir::Node& node) {
  if (node.op() == nullptr || node.inputs.empty() || !ir::numbers(node.type.shape)) return false;
  // Other operations hold no size that the result's shape does not show.
  if (const auto* slice = node.as<ir::Slice>()) {
    return std::ranges::all_of(slice->axes, &ir::Dim::is_number, &ir::Slice::Axis::start);
  }
  if (const auto* pad = node.as<ir::Pad>()) {
    return std::ranges::all_of(pad->axes, &ir::Dim::is_number, &ir::Pad::Axis::begin);
  }
  return true;
}

Tensor fold(const ir::Op& op, std::span<const Tensor> operands) {
  if (const auto* reshape = std::get_if<ir::Reshape>(&op)) {
    return operands[0].reshaped(*ir::numbers(reshape->shape));
  }
  if (auto result = fold_float_weights(op, operands)) return *std::move(result);
  return reference::evaluate(op, operands);
}

ir::Constant fold_later(const ir::Node& node, std::vector<ir::Constant> operands) {
  auto recipe = [op = *node.op(), where = node.describe(), operands = std::move(operands)] {
    std::vector<Tensor> tensors;
    for (const ir::Constant& operand : operands) tensors.push_back(operand.tensor());
    return with_context([&] { return where; }, [&] { return fold(op, tensors); });
  };
  return {node.type.dtype, *ir::numbers(node.type.shape), std::move(recipe)};
}

}  // namespace swath::passes
