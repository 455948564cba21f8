// Operators that choose, order or add up elements by their values or places.
#include <array>
#include <cmath>
#include <numeric>

#include "import/onnx/operators.h"
#include "ir/elements.h"
#include "reference/indexing.h"

namespace swath::import::onnx {
namespace {

using enum Function;

// The one element of an integer input.
int64_t known_integer(Node& node, int index) {
  const Shape integers = node.known_integers(index);
  expect_length(formatted("input {}", index), integers.size(), 1);
  return integers.front();
}

// Calls `visit(outer, inner, stride)` for each line of a tensor along an axis.
template <typename Visit>
void for_each_line(const Shape& shape, int axis, const Visit& visit) {
  const reference::AroundAxis around(shape, axis);
  for (int64_t outer = 0; outer < around.outer; ++outer) {
    for (int64_t inner = 0; inner < around.inner; ++inner) visit(outer, inner, around.inner);
  }
}

Outputs top_k(Node& node) {
  const int axis = resolve_axis(node.integer("axis", -1), node.input(0).rank());
  const bool takes_largest = node.flag("largest", true);
  node.allow("sorted");
  const int64_t k = node.opset() < 10 ? node.required<int64_t>("k") : known_integer(node, 1);
  const Tensor x = node.known_tensor(0);
  const int64_t size = x.shape()[axis];
  if (k < 0 || k > size) throw bad_argument("cannot take {} of {} elements", k, size);

  Shape shape = x.shape();
  shape[axis] = k;
  std::vector<int64_t> indices(checked_product(shape));
  const Tensor values =
      ir::visit_wide_type(x.dtype(), [&]<typename Wide>(std::type_identity<Wide>) {
        const std::vector<Wide> all = ir::widen<Wide>(x);
        std::vector<Wide> chosen(indices.size());
        std::vector<int64_t> order(size);
        for_each_line(x.shape(), axis, [&](int64_t outer, int64_t inner, int64_t stride) {
          const auto at = [&](int64_t i) { return all[(outer * size + i) * stride + inner]; };
          // NaN is the largest, and of equal elements the first wins.
          const auto key = [&](int64_t i) {
            return std::pair(std::isnan(at(i)), std::isnan(at(i)) ? 0 : at(i));
          };
          std::ranges::iota(order, 0);
          std::partial_sort(order.begin(), order.begin() + k, order.end(),
                            [&](int64_t a, int64_t b) {
                              return key(a) == key(b) ? a < b : (key(a) > key(b)) == takes_largest;
                            });
          for (int64_t i = 0; i < k; ++i) {
            indices[(outer * k + i) * stride + inner] = order[i];
            chosen[(outer * k + i) * stride + inner] = at(order[i]);
          }
        });
        return ir::narrow(chosen, x.dtype(), shape);
      });
  return {node.constant(values), node.constant(Tensor::from(shape, indices))};
}

// Counted in row-major order.
std::vector<int64_t> places_of_nonzeros(const Tensor& x) {
  std::vector<int64_t> places;
  for (int64_t place = 0; const double element : ir::widen<double>(x)) {
    if (element != 0) places.push_back(place);
    ++place;
  }
  return places;
}

Outputs non_zero(Node& node) {
  const Tensor x = node.known_tensor(0);
  std::vector<int64_t> places = places_of_nonzeros(x);
  const int64_t count = std::ssize(places);
  std::vector<int64_t> coordinates(x.rank() * count);
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    for (int64_t i = 0; i < count; ++i) {
      coordinates[axis * count + i] = places[i] % x.shape()[axis];
      places[i] /= x.shape()[axis];
    }
  }
  return {node.constant(Tensor::from({x.rank(), count}, coordinates))};
}

Outputs compress(Node& node) {
  const auto axis = node.attribute<int64_t>("axis");
  const Operand x =
      axis ? node.input(0) : node.input(0).reshape({ir::product(node.input(0).shape())});
  const std::vector<int64_t> places = places_of_nonzeros(node.known_tensor(1));
  return {
      x.gather(resolve_axis(axis.value_or(0), x.rank()), x.table({std::ssize(places)}, places))};
}

template <Function kCombine>
Outputs cumulative(Node& node) {
  const int axis = resolve_axis(known_integer(node, 1), node.input(0).rank());
  const bool is_exclusive = node.flag("exclusive");
  const bool is_reversed = node.flag("reverse");
  const Tensor x = node.known_tensor(0);
  const int64_t size = x.shape()[axis];
  const auto accumulate = [&]<typename Wide>(std::vector<Wide> values) {
    for_each_line(x.shape(), axis, [&](int64_t outer, int64_t inner, int64_t stride) {
      Wide total = kCombine == kAdd ? 0 : 1;
      for (int64_t i = 0; i < size; ++i) {
        Wide& value = values[(outer * size + (is_reversed ? size - 1 - i : i)) * stride + inner];
        const Wide before = std::exchange(total, kCombine == kAdd ? total + value : total * value);
        value = is_exclusive ? before : total;
      }
    });
    return node.constant(ir::narrow(values, x.dtype(), x.shape()));
  };
  if (is_float(x.dtype())) return {accumulate(ir::widen<double>(x))};
  return {accumulate(ir::widen<std::uint64_t>(x))};  // Which wraps around for either sign.
}

// Each element's column less its row, in the last two axes.
Operand diagonal_numbers(const Operand& x) {
  return positions_along(x, x.rank() - 1) - positions_along(x, x.rank() - 2);
}

Outputs trilu(Node& node) {
  const Operand x = node.input_with_rank(0, 2);
  const Operand k = node.has_input(1) ? node.input(1).reshape({}) : x.integer(0);
  const Operand diagonals = diagonal_numbers(x);
  return {(node.flag("upper", true) ? diagonals < k : diagonals > k).select(x.scalar(0), x)};
}

Outputs eye_like(Node& node) {
  const Operand x = node.input(0);
  expect_length("the shape of the input", x.rank(), 2);
  const auto type = node.attribute<int64_t>("dtype");
  const Operand ones = diagonal_numbers(x).apply(kEqual, x.integer(node.integer("k", 0)));
  return {ones.cast(type ? element_type(*type) : x.dtype())};
}

Outputs one_hot(Node& node) {
  const auto depth = ir::cast_element<int64_t>(node.known_number(1));
  if (depth < 1) throw malformed("the depth must be positive, not {}", depth);
  const int axis = resolve_axis(node.integer("axis", -1), node.input(0).rank() + 1);
  const Operand given = node.input(0).cast(DType::kInt64).unsqueeze({axis});
  const Operand indices = (given < 0).select(given + given.integer(depth), given);
  const Operand classes =
      positions(node.builder(), depth).unsqueeze(axis_range(1, indices.rank() - axis));
  const Operand values = node.input(2).reshape({2});
  return {indices.apply(kEqual, classes).select(values.slice(0, {1, 1}), values.slice(0, {0, 1}))};
}

constexpr auto kSelectingOperators = std::to_array<Operator>({
    {"Compress", 9, compress},
    {"CumProd", 26, cumulative<kMultiply>},
    {"CumSum", 11, cumulative<kAdd>},
    {"EyeLike", 9, eye_like},
    {"NonZero", 9, non_zero},
    {"OneHot", 9, one_hot},
    {"TopK", 1, top_k},
    {"Trilu", 14, trilu},
});

}  // namespace

Family selecting_operators() { return kSelectingOperators; }

}  // namespace swath::import::onnx
