// DFT, STFT and their windows. A transform is a product with its matrix, of n^2 steps for each
// frame, which suits the few hundred samples that speech front ends put in one.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/element.h"
#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

struct Transform {
  int64_t length;
  bool is_inverse;
  bool is_one_sided;  // Whether the spectrum lacks the half that mirrors the other.

  int64_t bins() const { return is_one_sided ? length / 2 + 1 : length; }
  int64_t inputs() const { return is_inverse ? bins() : length; }
  int64_t outputs() const { return is_inverse ? length : bins(); }
  int64_t output_parts() const { return is_inverse && is_one_sided ? 1 : 2; }

  // Part `to` of output k, when part `from` of input n is one. Part 0 is real, and 1 imaginary.
  double entry(int64_t n, int64_t from, int64_t k, int64_t to) const {
    const auto size = static_cast<double>(length);
    const double turn = static_cast<double>(n * k % length) / size;
    const double angle = (is_inverse ? 2 : -2) * std::numbers::pi * turn;
    const double value = from == to ? std::cos(angle) : std::sin(to == 1 ? angle : -angle);
    if (!is_inverse) return value;
    const bool stands_for_two = is_one_sided && n != 0 && 2 * n != length;
    return (stands_for_two ? 2 : 1) * value / size;
  }
};

int64_t fixed_length(const ir::Dim& length) {
  if (!length.is_number()) throw Deferred{};
  if (length.number() < 1) throw malformed("a length must be positive, not {}", length);
  return length.number();
}

int64_t fixed_input(Node& node, int index) {
  const ir::Dims numbers = node.known_sizes(index);
  expect_length(formatted("input {}", index), numbers.size(), 1);
  return fixed_length(numbers.front());
}

int64_t parts_of(const Operand& x) {
  const ir::Dim parts = x.shape().back();
  if (!is_float(x.dtype()) || (parts != 1 && parts != 2))
    throw malformed("expected floats with a last axis of 1 or 2, but got {}{}", name_of(x.dtype()),
                    x.shape());
  return parts.number();
}

// From `samples` numbers like those of `x` to the transform's outputs.
Operand matrix_for(const Operand& x, const Transform& transform, int64_t samples) {
  const int64_t parts = parts_of(x);
  const Shape shape = {checked_multiply(samples, parts),
                       checked_multiply(transform.outputs(), transform.output_parts())};
  expect_small_table(checked_product(shape));
  const auto recipe = [=] {
    Tensor matrix(DType::kFloat64, shape);
    auto next = matrix.values<double>().begin();
    for (int64_t row = 0; row < shape[0]; ++row) {
      for (int64_t k = 0; k < transform.outputs(); ++k) {
        for (int64_t to = 0; to < transform.output_parts(); ++to) {
          *next++ = transform.entry(row / parts, row % parts, k, to);
        }
      }
    }
    return matrix;
  };
  const Operand matrix(x.builder(), x.builder().constant({DType::kFloat64, shape, recipe}));

  return matrix.cast(x.dtype());
}

// `x` is [..., samples, parts]. Samples past the transform's length are dropped, and missing ones
// count as zeros.
Operand transformed(const Operand& x, const Transform& transform) {
  const int axis = x.rank() - 2;
  const int64_t samples = std::min(fixed_length(x.size(axis)), transform.inputs());
  const Operand matrix = matrix_for(x, transform, samples);
  ir::Dims sizes = sizes_between(x.shape(), 0, axis);
  const Operand rows = x.slice(axis, {0, samples}).reshape({ir::product(sizes), matrix.size(0)});
  sizes.insert(sizes.end(), {transform.outputs(), transform.output_parts()});
  return rows.matmul(matrix).reshape(sizes);
}

int64_t read_dft_axis(Node& node) {
  if (node.opset() < 20) return node.integer("axis", 1);
  if (!node.has_input(2)) return -2;
  const Shape axes = node.known_integers(2);
  expect_length("axis", axes.size(), 1);
  return axes.front();
}

Outputs dft(Node& node) {
  const Operand x = node.input_with_rank(0, 2);
  const int axis = resolve_axis(read_dft_axis(node), x.rank());
  if (axis == x.rank() - 1) throw malformed("the last axis holds the parts of each number");
  Transform transform{fixed_length(x.size(axis)), node.flag("inverse"), node.flag("onesided")};
  if (node.has_input(1)) {
    transform.length = fixed_input(node, 1);
  } else if (transform.is_inverse && transform.is_one_sided) {
    transform.length = fixed_length((x.size(axis) - 1) * 2);
  }
  Axes swapped = axis_range(0, x.rank());
  std::swap(swapped[axis], swapped[x.rank() - 2]);
  return {transformed(x.transpose(swapped), transform).transpose(swapped)};
}

Outputs stft(Node& node) {
  const Operand signal = node.input_with_rank(0, 3);
  const int64_t length =
      node.has_input(3) ? fixed_input(node, 3) : fixed_length(node.input_with_rank(2, 1).size(0));
  const Transform transform{length, false, node.flag("onesided", true)};
  const int64_t outputs = 2 * transform.outputs();
  Operand filters =
      matrix_for(signal, transform, length).reshape({length, parts_of(signal), outputs});
  if (node.has_input(2)) filters = filters * node.input(2).reshape({length, 1, 1});
  const Operand bins =
      signal.then(ir::Conv{{{length, fixed_input(node, 1)}}},
                  {filters.transpose({2, 1, 0}), signal.scalar(0).broadcast({outputs})});
  return {bins.reshape({bins.size(0), bins.size(1), transform.outputs(), 2})};
}

// a0 - a1 cos(angle) + a2 cos(2 angle), over one turn.
Outputs cosine_window(Node& node, double a0, double a1, double a2) {
  const Shape size = node.known_integers(0);
  expect_length("the size", size.size(), 1);
  if (size[0] < 0) throw malformed("the size {} is negative", size[0]);
  const auto period = static_cast<double>(size[0]) - (node.flag("periodic", true) ? 0 : 1);
  const Operand angle =
      positions(node.builder(), size[0]).cast(DType::kFloat64) * (2 * std::numbers::pi) / period;
  const Operand window =
      angle.apply(Function::kCos) * -a1 + (angle * 2).apply(Function::kCos) * a2 + a0;
  return {window.cast(element_type(node.integer("output_datatype", 1)))};
}

Outputs hamming_window(Node& node) {
  if (node.opset() < 29) return cosine_window(node, 25.0 / 46, 21.0 / 46, 0);
  return cosine_window(node, node.real("alpha", 0.54F), node.real("beta", 0.46F), 0);
}

constexpr auto kFourierOperators = std::to_array<Operator>({
    {"BlackmanWindow", 17, [](Node& node) { return cosine_window(node, 0.42, 0.5, 0.08); }},
    {"DFT", 17, dft},
    {"HammingWindow", 17, hamming_window},
    {"HannWindow", 17, [](Node& node) { return cosine_window(node, 0.5, 0.5, 0); }},
    {"STFT", 17, stft},
});

}  // namespace

Family fourier_operators() { return kFourierOperators; }

}  // namespace swath::import::onnx
