// Operators that take tensors apart or join them.
#include <bit>
#include <cmath>
#include <numeric>

#include "import/tflite/operators.h"
#include "ir/elements.h"

namespace swath::import::tflite {
namespace {

// Input `index` in the output's scale.
Operand rescaled(const Node& node, int index) {
  if (!node.is_quantized()) return node.input(index);
  const Port from = node.declared(index).port();
  const Port to = node.output().port();
  if (from.scale == to.scale && from.zero_point == to.zero_point) return node.input(index);
  const float factor = from.scale * (1 / to.scale);
  ir::Lookup op;
  for (float x = 0; std::uint8_t& entry : op.table) {
    entry = ir::cast_element<std::uint8_t>(
        std::round(x++ * factor - static_cast<float>(from.zero_point) * factor) +
        static_cast<float>(to.zero_point));
  }
  return node.input(index).then(op);
}

Outputs concatenate(Node& node) {
  const auto& options = required(node.op().options_as_Concatenation());
  std::vector<Operand> rest;
  for (int index = 1; index < node.input_count(); ++index) rest.push_back(rescaled(node, index));
  if (node.is_quantized() && options.activation() != 0)
    throw unsupported("a fused activation is not supported here");
  const ir::Concat op{resolve_axis(options.axis(), node.input(0).rank())};
  return {activate(rescaled(node, 0).then(op, rest), options.activation())};
}

Outputs pack(Node& node) {
  std::vector<Operand> parts{node.input(0)};
  for (int index = 1; index < node.input_count(); ++index) parts.push_back(node.input(index));
  return {stack(parts,
                resolve_axis(required(node.op().options_as_Pack()).axis(), parts[0].rank() + 1))};
}

Outputs unpack(Node& node) {
  const int axis =
      resolve_axis(required(node.op().options_as_Unpack()).axis(), node.input(0).rank());
  Outputs parts = split(node.input(0), axis, ir::Dims(node.output_count(), 1));
  for (Operand& part : parts) part = part.squeeze({axis});
  return parts;
}

Outputs split_evenly(Node& node) {
  const Operand x = node.input(1);
  const int axis = node.known_axis(0, x.rank());
  return split(x, axis,
               ir::Dims(node.output_count(), floor_div(x.size(axis), node.output_count())));
}

Outputs split_by_sizes(Node& node) {
  const Operand x = node.input(0);
  const int axis = node.known_axis(2, x.rank());
  ir::Dims sizes = node.known_sizes(1);
  if (const auto open = std::ranges::find(sizes, -1); open != sizes.end()) {
    *open = x.size(axis) - std::accumulate(sizes.begin(), sizes.end(), ir::Dim(1));
  }
  return split(x, axis, sizes);
}

Outputs slice(Node& node) {
  Operand x = node.input(0);
  const ir::Dims begins = node.known_sizes(1);
  const ir::Dims sizes = node.known_sizes(2);
  expect_length("begin", begins.size(), x.rank());
  expect_length("size", sizes.size(), x.rank());
  for (int axis = 0; axis < x.rank(); ++axis)
    x = x.slice(axis,
                {begins[axis], sizes[axis] == -1 ? x.size(axis) - begins[axis] : sizes[axis]});
  return {x};
}

// numpy's indexing, with a bit of each mask for each entry.
Outputs strided_slice(Node& node) {
  const auto& options = required(node.op().options_as_StridedSlice());
  const ir::Dims begins = node.known_sizes(1);
  const ir::Dims ends = node.known_sizes(2);
  const Shape steps = node.known_integers(3);
  expect_length("end", ends.size(), begins.size());
  expect_length("strides", steps.size(), begins.size());
  Operand x = node.input(0);
  int axis = 0;
  for (std::size_t entry = 0; entry < begins.size(); ++entry) {
    const auto has = [&](std::int32_t mask) { return (int64_t{mask} >> entry & 1) != 0; };
    if (has(options.ellipsis_mask())) {
      const int new_axes = std::popcount(
          static_cast<std::uint64_t>(static_cast<std::uint32_t>(options.new_axis_mask())) >>
          entry >> 1);
      axis = std::max(axis, x.rank() - static_cast<int>(begins.size() - entry - 1) + new_axes);
    } else if (has(options.new_axis_mask())) {
      x = x.unsqueeze({resolve_axis(axis++, x.rank() + 1)});
    } else if (const ir::Dim size = x.size(resolve_axis(axis, x.rank()));
               has(options.shrink_mask())) {
      x = x.slice(axis, {has(options.begin_mask()) ? 0 : from_start(begins[entry], size), 1})
              .squeeze({axis});
    } else {
      const int64_t far = steps[entry] > 0 ? kPastAnyAxis : -kPastAnyAxis;
      const ir::Dim end = options.end_is_offset() ? begins[entry] + ends[entry] : ends[entry];
      x = x.slice(axis++, slice_axis(size, has(options.begin_mask()) ? -far : begins[entry],
                                     has(options.end_mask()) ? far : end, steps[entry]));
    }
  }
  return {x};
}

Outputs reverse(Node& node) {
  Operand x = node.input(0);
  for (const int64_t given : node.known_integers(1)) {
    const int axis = resolve_axis(given, x.rank());
    x = x.slice(axis, {x.size(axis) - 1, x.size(axis), -1});
  }
  return {x};
}

Outputs gather(Node& node) {
  const auto& options = required(node.op().options_as_Gather());
  if (options.batch_axes() != 0) throw unsupported("batch_dims is not supported");
  return {node.input(0).gather(resolve_axis(options.axis(), node.input(0).rank()),
                               node.input(1).cast(DType::kInt64))};
}

Outputs embedding_lookup(Node& node) {
  return {node.real(1).gather(0, node.input(0).cast(DType::kInt64))};
}

constexpr auto kSlicingOperators = std::to_array<Operator>({
    {2, "CONCATENATION", concatenate},
    {7, "EMBEDDING_LOOKUP", embedding_lookup},
    {36, "GATHER", gather},
    {45, "STRIDED_SLICE", strided_slice},
    {49, "SPLIT", split_evenly},
    {65, "SLICE", slice},
    {83, "PACK", pack},
    {88, "UNPACK", unpack},
    {102, "SPLIT_V", split_by_sizes},
    {105, "REVERSE_V2", reverse},
});

}  // namespace

Family slicing_operators() { return kSlicingOperators; }

}  // namespace swath::import::tflite
