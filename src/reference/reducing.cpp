// Reduce, Softmax, Normalize and MatMul.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "reference/families.h"
#include "reference/indexing.h"
#include "reference/integers.h"
#include "reference/reduction.h"

namespace swath::reference {
namespace {

// Calls `visit` with each group of elements that differ only in their positions on `axes`, and
// stores back what it leaves there.
template <typename Wide, typename Visit>
void for_each_group(std::vector<Wide>& values, const Shape& shape, const std::vector<int>& axes,
                    const Visit& visit) {
  ir::Slice across;
  ir::Slice within;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const bool is_grouped = std::ranges::binary_search(axes, axis);
    across.axes.push_back({0, is_grouped ? 1 : shape[axis]});
    within.axes.push_back({0, is_grouped ? shape[axis] : 1});
  }
  const ir::View members = ir::View(shape).sliced(within);
  std::vector<Wide> group;
  ir::View(shape).sliced(across).for_each([&](int64_t start) {
    group.clear();
    members.for_each([&](int64_t offset) { group.push_back(values[start + offset]); });
    visit(group);
    auto next = group.begin();
    members.for_each([&](int64_t offset) { values[start + offset] = *next++; });
  });
}

template <typename Wide>
Tensor reduce(const ir::Reduce& op, const Tensor& data, const Shape& shape) {
  const Reduction<Wide> reduction(op.averaging ? ir::Reduce::Kind::kSum : op.kind, data.dtype());
  std::vector<Wide> values = ir::widen<Wide>(data);
  std::vector<Wide> results;
  results.reserve(checked_product(shape));
  for_each_group(values, data.shape(), op.axes, [&](const std::vector<Wide>& group) {
    const int64_t count = std::ssize(group);
    results.push_back(op.averaging ? average(reduction(group), count, count, *op.averaging)
                                   : reduction(group));
  });
  return ir::narrow(results, data.dtype(), shape);
}

void softmax(std::vector<double>& group, bool logarithm) {
  // With the largest element at zero, no exponential overflows.
  const auto largest = std::ranges::max_element(group);
  const double shift = *largest;
  double excess = 0;  // Of the sum over 1.
  for (double& x : group) {
    x -= shift;
    excess += &x == &*largest ? std::expm1(x) : std::exp(x);
  }
  for (double& x : group) x = logarithm ? x - std::log1p(excess) : std::exp(x) / (1 + excess);
}

void normalize(std::vector<double>& group, double epsilon) {
  const auto count = static_cast<double>(group.size());
  const double mean = std::accumulate(group.begin(), group.end(), 0.0) / count;
  double squares = 0;
  for (double& x : group) {
    x -= mean;
    squares += x * x;
  }
  for (double& x : group) x /= std::sqrt(squares / count + epsilon);
}

// The matrices of `tensor`, repeated to fill the batch axes of `result_shape`.
template <typename Wide>
std::vector<Wide> widen_to_batch(const Tensor& tensor, const Shape& result_shape) {
  Shape shape = tensor.shape();
  std::copy(result_shape.begin(), result_shape.end() - 2, shape.begin());
  return widen_to<Wide>(tensor, shape);
}

// `Number` is double, or uint64_t for integers: it wraps around, to the same bits for either sign.
template <typename Number>
Tensor multiply_matrices(const Tensor& left, const Tensor& right, const Shape& shape) {
  const auto [batches, rows, columns] = AroundAxis(shape, left.rank() - 2);
  const int64_t depth = left.shape().back();
  const std::vector<Number> a = widen_to_batch<Number>(left, shape);
  const std::vector<Number> b = widen_to_batch<Number>(right, shape);
  std::vector<Number> sums(batches * rows * columns);
  for (int64_t row = 0; row < batches * rows; ++row) {
    const int64_t batch = row / rows;
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t column = 0; column < columns; ++column) {
        sums[row * columns + column] +=
            a[row * depth + k] * b[(batch * depth + k) * columns + column];
      }
    }
  }
  return ir::narrow(sums, left.dtype(), shape);
}

}  // namespace

Tensor compute(const ir::Reduce& op, Tensors inputs, const Shape& shape) {
  return ir::visit_wide_type(inputs[0].dtype(), [&]<typename Wide>(std::type_identity<Wide>) {
    return reduce<Wide>(op, inputs[0], shape);
  });
}

Tensor compute(const ir::Softmax& op, Tensors inputs, const Shape& shape) {
  std::vector<double> values = ir::widen<double>(inputs[0]);
  for_each_group(values, shape, {op.axis}, [&](auto& group) { softmax(group, op.logarithm); });
  return ir::narrow(values, inputs[0].dtype(), shape);
}

Tensor compute(const ir::Normalize& op, Tensors inputs, const Shape& shape) {
  std::vector<double> values = ir::widen<double>(inputs[0]);
  for_each_group(values, shape, op.axes, [&](auto& group) { normalize(group, op.epsilon); });
  return ir::narrow(values, inputs[0].dtype(), shape);
}

Tensor compute(const ir::MatMul& /*op*/, Tensors inputs, const Shape& shape) {
  if (is_float(inputs[0].dtype())) return multiply_matrices<double>(inputs[0], inputs[1], shape);
  return multiply_matrices<std::uint64_t>(inputs[0], inputs[1], shape);
}

Tensor compute(const ir::Find& op, Tensors inputs, const Shape& shape) {
  return ir::visit_wide_type(inputs[0].dtype(), [&]<typename Wide>(std::type_identity<Wide>) {
    const auto beats = [&](Wide a, Wide b) {
      return !std::isnan(b) && (std::isnan(a) || (op.finds_least ? a < b : a > b));
    };
    std::vector<Wide> values = ir::widen<Wide>(inputs[0]);
    std::vector<int64_t> places;
    for_each_group(values, inputs[0].shape(), {inputs[0].rank() - 1},
                   [&](const std::vector<Wide>& line) {
                     int64_t best = 0;
                     for (int64_t i = 1; i < std::ssize(line); ++i) {
                       if (op.takes_last ? !beats(line[best], line[i]) : beats(line[i], line[best]))
                         best = i;
                     }
                     places.push_back(best);
                   });
    return Tensor::from(shape, places);
  });
}

}  // namespace swath::reference
