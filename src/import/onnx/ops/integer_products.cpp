// Convolutions and matrix products of integers, all as the one integer convolution.
#include "base/errors.h"
#include "import/known_values.h"
#include "import/onnx/operators.h"
#include "import/onnx/ops/quantization.h"
#include "import/onnx/ops/window_attributes.h"
#include "import/quantized.h"
#include "ir/elements.h"

namespace swath::import::onnx {
namespace {

// The inputs of QLinearConv and QLinearMatMul.
enum ProductInput { kX, kXScale, kXZero, kW, kWScale, kWZero, kYScale, kYZero, kProductBias };

using Requantization = std::optional<ir::Requantization>;

// Nothing unless the scales are known, and only the weights' vary, along their filters.
Requantization known_requantization(Node& node, int output_scale, double alpha = 1) {
  const auto x = known_numbers(node.input(kXScale));
  const auto w = known_table(node.input(kWScale));
  const auto y = known_port(node, output_scale, node.input(kX).dtype());
  if (!x || x->size() != 1 || !w || w->rank() > 1 || !y) return std::nullopt;
  return ir::Requantization::of_product(Rounding::kOnnx, static_cast<float>(alpha * x->front()),
                                        ir::widen<float>(*w), y->scale, y->zero_point);
}

// The same arithmetic, for scales that only a run knows. `scales` are sx * sw.
Operand requantize_late(Node& node, const Operand& sums, const Operand& scales, int output_scale,
                        DType dtype) {
  const Operand factors = scales / node.input(output_scale).cast(DType::kFloat32);
  const Operand steps = (dequantize(sums, 1, 0) * factors).apply(Function::kRound);
  return quantize(steps + zero_point_of(node, output_scale + 1, dtype).cast(DType::kFloat32), 1, 0,
                  /*ties_away=*/false, dtype);
}

Operand scale_at(Node& node, int index) { return node.input(index).cast(DType::kFloat32); }

Operand convolve_inputs(Node& node, const IntegerWeights& weights, int zero_point,
                        const std::optional<Operand>& bias, Requantization requantization) {
  const Operand x = node.input(kX);
  ir::Conv op{.window = with_padding_resolved(read_kernel_window(node, weights.values), x),
              .groups = node.positive("group", 1)};
  op.requantization = std::move(requantization);
  return convolve_integers(x.to_channels_last(),
                           zero_point_of(node, zero_point, x.dtype()).reshape({}), op, weights,
                           bias);
}

Outputs conv_integer(Node& node) {
  const IntegerWeights weights{node.input(1), zero_point_of(node, 3, node.input(1).dtype())};
  return {convolve_inputs(node, weights, 2, std::nullopt, std::nullopt).to_channels_first()};
}

Outputs linear_conv(Node& node) {
  const DType dtype = node.input(kYZero).dtype();
  const Requantization known = known_requantization(node, kYScale);
  const auto bias =
      node.has_input(kProductBias) ? std::optional(node.input(kProductBias)) : std::nullopt;
  const Operand y =
      convolve_inputs(node, {node.input(kW), node.input(kWZero)}, kXZero, bias, known);
  if (known) return {from_unsigned(y, dtype).to_channels_first()};
  return {
      requantize_late(node, y, scale_at(node, kXScale) * scale_at(node, kWScale), kYScale, dtype)
          .to_channels_first()};
}

// What is given for each row of a matrix, as a column.
Operand by_rows(const Operand& list) {
  return list.rank() == 1 && list.size(0) != 1 ? list.unsqueeze({1}) : list;
}

struct Matrix {
  Operand values;
  Operand zero_points;

  bool has_one_zero_point() const { return ir::product(zero_points.shape()) == 1; }
};

// A batch of right matrices is the groups of one convolution.
Operand multiply_batches(const Matrix& a, const Matrix& b) {
  ir::Dims batch = a.values.cast(DType::kInt32).matmul(b.values.cast(DType::kInt32)).shape();
  const ir::Dims shape = batch;
  batch.resize(batch.size() - 2);
  const ir::Dim groups = ir::product(batch);
  if (!groups.is_number()) throw Deferred{};
  const auto stacked = [&](const Operand& x, const ir::Dim& rows, const ir::Dim& columns) {
    ir::Dims sizes = batch;
    sizes.insert(sizes.end(), {rows, columns});
    return x.broadcast(sizes).reshape({groups, rows, columns});
  };
  const ir::Dim& rows = shape[batch.size()];
  const ir::Dim& columns = shape.back();
  const ir::Dim depth = a.values.shape().back();
  const Operand x =
      stacked(a.values, rows, depth).transpose({1, 0, 2}).reshape({rows, groups * depth});
  const Operand w =
      stacked(b.values, depth, columns).transpose({0, 2, 1}).reshape({groups * columns, depth});
  return convolve_integers(x, a.zero_points, {.groups = groups.number()},
                           {w, stacked(b.zero_points, 1, columns)}, std::nullopt)
      .reshape({rows, groups, columns})
      .transpose({1, 0, 2})
      .reshape(shape);
}

// Only with one right matrix and one left zero point can there be a bias or a requantisation.
Operand multiply(const Matrix& a, const Matrix& b,
                 const std::optional<Operand>& bias = std::nullopt,
                 Requantization requantization = std::nullopt) {
  if (a.values.rank() == 0 || b.values.rank() == 0)
    throw malformed("expected vectors or matrices, but got a scalar");
  if (b.values.rank() == 1) {
    const Operand y =
        multiply(a, {b.values.unsqueeze({1}), b.zero_points}, bias, std::move(requantization));
    return y.squeeze({y.rank() - 1});
  }
  if (a.values.rank() == 1) {
    const Operand y =
        multiply({a.values.unsqueeze({0}), a.zero_points}, b, bias, std::move(requantization));
    return y.squeeze({y.rank() - 2});
  }
  if (!a.has_one_zero_point()) {
    // (a - z) b = a b - z sum(b)
    const Operand centred = b.values.cast(DType::kInt32) - b.zero_points.cast(DType::kInt32);
    return multiply({a.values, a.values.scalar(0)}, b) -
           by_rows(a.zero_points).cast(DType::kInt32) *
               centred.reduce(ir::Reduce::Kind::kSum, {centred.rank() - 2});
  }
  if (b.values.rank() > 2) return multiply_batches(a, b);
  ir::Conv op{.window = ir::Window(a.values.rank() - 2)};
  op.requantization = std::move(requantization);
  const Operand weights = b.values.transpose({1, 0}).unsqueeze(axis_range(2, a.values.rank()));
  return convolve_integers(a.values, a.zero_points, op, {weights, b.zero_points}, bias);
}

Matrix matrix_at(Node& node, int index, int zero_point) {
  return {node.input(index), zero_point_of(node, zero_point, node.input(index).dtype())};
}

Outputs matmul_integer(Node& node) {
  return {multiply(matrix_at(node, 0, 2), matrix_at(node, 1, 3))};
}

Outputs linear_matmul(Node& node) {
  const Matrix a = matrix_at(node, kX, kXZero);
  const Matrix b = matrix_at(node, kW, kWZero);
  const DType dtype = node.input(kYZero).dtype();
  const Requantization known = known_requantization(node, kYScale);
  if (known && b.values.rank() <= 2 && a.has_one_zero_point())
    return {from_unsigned(multiply(a, b, std::nullopt, known), dtype)};
  const Operand scales = by_rows(scale_at(node, kXScale)) * scale_at(node, kWScale);
  return {requantize_late(node, multiply(a, b), scales, kYScale, dtype)};
}

// Its output is float unless it has a scale.
Outputs linear_gemm(Node& node) {
  enum { kAdded = 6, kScale, kZero };
  Matrix a = matrix_at(node, kX, kXZero);
  Matrix b = matrix_at(node, kW, kWZero);
  if (node.flag("transA")) a.values = a.values.transpose({1, 0});
  if (node.flag("transB")) b.values = b.values.transpose({1, 0});
  const double alpha = node.real("alpha", 1);
  const auto added = node.has_input(kAdded) ? std::optional(node.input(kAdded)) : std::nullopt;
  const DType dtype = zero_point_of(node, kZero, a.values.dtype()).dtype();
  if (node.has_input(kScale) && a.has_one_zero_point() &&
      (!added || added->shape() == ir::Dims{b.values.shape().back()})) {
    if (const Requantization known = known_requantization(node, kScale, alpha))
      return {from_unsigned(multiply(a, b, added, known), dtype)};
  }
  const Operand sums = added ? multiply(a, b) + *added : multiply(a, b);
  const Operand scales = scale_at(node, kXScale) * alpha * scale_at(node, kWScale);
  return {node.has_input(kScale) ? requantize_late(node, sums, scales, kScale, dtype)
                                 : dequantize(sums, 1, 0) * scales};
}

constexpr auto kIntegerProductOperators = std::to_array<Operator>({
    {"ConvInteger", 10, conv_integer},
    {"MatMulInteger", 10, matmul_integer},
    {"QLinearConv", 10, linear_conv},
    {"QLinearMatMul", 10, linear_matmul},
    {"com.microsoft.QGemm", 1, linear_gemm},
});

}  // namespace

Family integer_product_operators() { return kIntegerProductOperators; }

}  // namespace swath::import::onnx
