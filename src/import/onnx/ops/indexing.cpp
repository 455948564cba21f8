// Gathers and scatters. Each is one Gather, from a tensor whose indexed axes are flattened.
#include <array>
#include <numeric>

#include "import/known_values.h"
#include "import/onnx/operators.h"
#include "ir/elements.h"
#include "reference/scalar.h"

namespace swath::import::onnx {
namespace {

Outputs gather(Node& node) {
  const Operand x = node.input(0);
  const Operand indices = node.input(1);
  const int axis = resolve_axis(node.integer("axis", 0), x.rank());
  const auto index = indices.rank() == 0 ? node.builder().dims_in(indices.value()) : std::nullopt;
  if (!index) return {x.gather(axis, indices)};
  return {x.slice(axis, {from_start(index->front(), x.size(axis)), 1}).squeeze({axis})};
}

// `indices` into `axis` of `x`, as int64 counted from its start. Looking them up among the axis's
// positions refuses any that are out of range, which in a flattened tensor would go unnoticed.
Operand checked_indices(const Operand& indices, const Operand& x, int axis) {
  return positions_along(x, axis).reshape({x.size(axis)}).gather(0, indices);
}

// Which rows indices name, when the first `axis_count` axes of the data are flattened into one.
struct Rows {
  Operand numbers;
  int axis_count;

  Operand flattened(const Operand& x) const { return shaped(x, row_count(x), x); }
  ir::Dim row_count(const Operand& x) const {
    return ir::product(sizes_between(x.shape(), 0, axis_count));
  }

  // `elements` as `count` rows like those of `x`.
  Operand shaped(const Operand& elements, const ir::Dim& count, const Operand& x) const {
    ir::Dims shape = sizes_between(x.shape(), axis_count, x.rank());
    shape.insert(shape.begin(), count);
    return elements.reshape(std::move(shape));
  }
};

// Each index replaces one coordinate of its own position.
Rows rows_of_elements(Node& node) {
  const Operand x = node.input(0);
  const Operand indices = node.input(1);
  const int along = resolve_axis(node.integer("axis", 0), x.rank());
  expect_length("the shape of the indices", indices.rank(), x.rank());
  Operand flat = x.integer(0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Operand position = axis == along ? indices : positions_along(indices, axis);
    flat = flat * x.integer(x.size(axis)) + checked_indices(position, x, axis);
  }
  return {flat, x.rank()};
}

// The last axis of the indices holds coordinates.
Rows rows_of_tuples(Node& node) {
  const Operand x = node.input(0);
  const Operand indices = node.input_with_rank(1, 1);
  const int last = indices.rank() - 1;
  const int batch_axes = resolve_axis(node.integer("batch_dims", 0), indices.rank());
  const ir::Dim depth = indices.size(last);
  if (!depth.is_number()) throw Deferred{};
  if (depth.number() > x.rank() - batch_axes) {
    throw malformed("the indices {} do not suit the data {}", indices.shape(), x.shape());
  }
  const int axis_count = batch_axes + static_cast<int>(depth.number());
  Operand flat = x.integer(0).broadcast(sizes_between(indices.shape(), 0, last)).unsqueeze({last});
  for (int axis = 0; axis < axis_count; ++axis) {
    const Operand position = axis < batch_axes ? positions_along(indices, axis)
                                               : indices.slice(last, {axis - batch_axes, 1});
    flat = flat * x.integer(x.size(axis)) + checked_indices(position, x, axis);
  }
  return {flat.squeeze({last}), axis_count};
}

template <Rows (*kRows)(Node& node)>
Outputs gather_rows(Node& node) {
  const Rows rows = kRows(node);
  return {rows.flattened(node.input(0)).gather(0, rows.numbers)};
}

enum class Reduction : std::uint8_t { kNone, kAdd, kMultiply, kMax, kMin, kMean };

// Each row of updates, and the row of the data that it names.
struct Updates {
  Tensor elements;
  std::span<const int64_t> targets;
  int64_t row_size;

  // Calls `visit(index in the data, update)`.
  template <typename Wide, typename Visit>
  void for_each(const Visit& visit) const {
    for (int64_t i = 0; const Wide update : ir::widen<Wide>(elements)) {
      visit(targets[i / row_size] * row_size + i % row_size, update);
      ++i;
    }
  }
};

// The data's own element counts as one of the terms. Integers round down.
template <typename Wide>
void take_means(std::vector<Wide>& values, const Updates& updates) {
  using Sum = std::conditional_t<std::is_integral_v<Wide>, __int128, long double>;
  std::vector<Sum> sums(values.begin(), values.end());
  std::vector<int64_t> counts(values.size(), 1);
  updates.for_each<Wide>([&](int64_t index, Wide update) {
    sums[index] += update;
    ++counts[index];
  });
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::is_integral_v<Wide> && sums[i] < 0) sums[i] -= counts[i] - 1;
    values[i] = static_cast<Wide>(sums[i] / counts[i]);
  }
}

Tensor combine(Reduction reduction, const Tensor& x, const Updates& updates) {
  using enum Function;
  constexpr std::array kFunctions{kAdd, kMultiply, kMaximum, kMinimum};
  if (updates.elements.dtype() != x.dtype())
    throw malformed("the updates and the data differ in type");
  return ir::visit_wide_type(x.dtype(), [&]<typename Wide>(std::type_identity<Wide>) {
    std::vector<Wide> values = ir::widen<Wide>(x);
    if (reduction == Reduction::kMean) {
      take_means(values, updates);
    } else {
      const ir::Pointwise step{kFunctions.at(static_cast<std::size_t>(reduction) - 1)};
      updates.for_each<Wide>([&](int64_t index, Wide update) {
        values[index] = reference::apply(step, values[index], update);
      });
    }
    return ir::narrow(values, x.dtype(), x.shape());
  });
}

// With the indices known, so is for each row whether the data or an update supplies it.
template <Rows (*kRows)(Node& node)>
Outputs scatter_rows(Node& node) {
  using enum Reduction;
  const auto reduction = node.choice<Reduction>("reduction", {{"none", kNone},
                                                              {"add", kAdd},
                                                              {"mul", kMultiply},
                                                              {"max", kMax},
                                                              {"min", kMin},
                                                              {"mean", kMean}});
  const Operand x = node.input(0);
  if (reduction != kNone && !ir::numbers(x.shape())) throw Deferred{};
  const Rows rows = kRows(node);
  const auto targets = known_table(rows.numbers);
  if (!targets) throw Deferred{1};
  const Operand updates = rows.shaped(node.input(2), targets->size(), x);
  if (reduction != kNone) {
    const int64_t row_size =
        ir::product(sizes_between(x.shape(), rows.axis_count, x.rank())).number();
    const Tensor data = node.known_tensor(0);
    return {node.constant(
        combine(reduction, data, {node.known_tensor(2), targets->values<int64_t>(), row_size}))};
  }

  const int64_t count = rows.row_count(x).number();
  expect_small_table(count);
  std::vector<int64_t> sources(count);
  std::ranges::iota(sources, int64_t{0});
  int64_t next_update = count;
  for (const int64_t target : targets->values<int64_t>()) sources[target] = next_update++;
  const Operand all = rows.flattened(x).then(ir::Concat{0}, {updates});
  return {all.gather(0, x.table({count}, sources)).reshape(x.shape())};
}

constexpr auto kIndexingOperators = std::to_array<Operator>({
    {"Gather", 1, gather},
    {"GatherElements", 11, gather_rows<rows_of_elements>},
    {"GatherND", 11, gather_rows<rows_of_tuples>},
    {"Scatter", 9, scatter_rows<rows_of_elements>},
    {"ScatterElements", 11, scatter_rows<rows_of_elements>},
    {"ScatterND", 11, scatter_rows<rows_of_tuples>},
});

}  // namespace

Family indexing_operators() { return kIndexingOperators; }

}  // namespace swath::import::onnx
