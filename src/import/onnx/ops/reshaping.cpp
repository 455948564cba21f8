// Operators that give all of a tensor's elements another shape or order, or repeat them.
#include <algorithm>
#include <array>

#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

// The size that gives `others` as many elements as `shape` has. Cancelling the sizes that both
// have keeps the expression simple, and defined where one of them is zero.
ir::Dim remaining_size(ir::Dims shape, const ir::Dims& others) {
  ir::Dim divisor = 1;
  for (const ir::Dim& size : others) {
    const auto twin = std::ranges::find(shape, size);
    if (twin == shape.end()) {
      divisor = divisor * size;
    } else {
      shape.erase(twin);
    }
  }
  if (divisor.is_number() && divisor.number() <= 0) {
    throw malformed("a size of -1 cannot be worked out beside {}", others);
  }
  return floor_div(ir::product(shape), divisor);
}

Outputs reshape(Node& node) {
  const Operand x = node.input(0);
  ir::Dims shape = node.known_sizes(1);
  const bool zero_copies = !node.flag("allowzero");
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (zero_copies && shape[axis] == 0) shape[axis] = x.size(resolve_axis(axis, x.rank()));
  }
  if (std::ranges::count(shape, -1) > 1) throw malformed("the shape {} has two sizes of -1", shape);
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    ir::Dims others = shape;
    std::erase(others, -1);
    *open = remaining_size(x.shape(), others);
  }
  return {x.reshape(std::move(shape))};
}

Outputs flatten(Node& node) {
  const Operand x = node.input(0);
  const int64_t listed = node.integer("axis", 1);
  const int axis = listed == x.rank() ? x.rank() : resolve_axis(listed, x.rank());
  return {x.reshape({ir::product(sizes_between(x.shape(), 0, axis)),
                     ir::product(sizes_between(x.shape(), axis, x.rank()))})};
}

Outputs squeeze(Node& node) {
  const Operand x = node.input(0);
  const ir::Dims axes = node.moved_list("axes", 1, 13).value_or(ir::Dims{});
  if (!axes.empty()) return {x.squeeze(resolve_axes(axes, x.rank()))};

  ir::Dims shape = x.shape();
  if (!ir::numbers(shape)) throw Deferred{};
  std::erase(shape, 1);
  return {x.reshape(std::move(shape))};
}

Outputs unsqueeze(Node& node) {
  const Operand x = node.input(0);
  const auto axes = node.moved_list("axes", 1, 13);
  if (!axes) throw malformed("the axes are missing");
  return {x.unsqueeze(resolve_axes(*axes, x.rank() + static_cast<int>(axes->size())))};
}

Outputs transpose(Node& node) {
  const Operand x = node.input(0);
  if (const auto order = node.attribute<Shape>("perm")) {
    expect_length("perm", order->size(), x.rank());
    return {x.transpose(resolve_axes({order->begin(), order->end()}, x.rank()))};
  }
  const Axes axes = axis_range(0, x.rank());
  return {x.transpose({axes.rbegin(), axes.rend()})};
}

// Unlike numpy's broadcast_to, a size of one in the shape gives way to the input's.
Outputs expand(Node& node) {
  const Operand x = node.input(0);
  ir::Dims shape = node.known_sizes(1);
  if (std::ssize(shape) < x.rank()) shape.insert(shape.begin(), x.rank() - shape.size(), 1);
  const std::size_t added = shape.size() - x.rank();
  for (int axis = 0; axis < x.rank(); ++axis) {
    shape[added + axis] = ir::broadcast(shape[added + axis], x.size(axis));
  }
  return {x.broadcast(shape)};
}

// One axis at a time, since all at once would double the rank.
Outputs tile(Node& node) { return {tiled(node.input(0), node.known_sizes(1))}; }

// What DepthToSpace and SpaceToDepth both read.
struct Blocks {
  explicit Blocks(Node& node)
      : image(node.input(0).shape()),
        size(node.positive("blocksize")),
        depth_is_last(node.choice<bool>("mode", {{"DCR", true}, {"CRD", false}})) {
    expect_length("the input's shape", image.size(), 4);
  }

  ir::Dims image;
  ir::Dim size;
  bool depth_is_last;  // Whether channels are [row, column, depth], or [depth, row, column].
};

Outputs depth_to_space(Node& node) {
  const auto [image, block, depth_is_last] = Blocks(node);
  const ir::Dim depth = floor_div(image[1], block * block);
  const Operand x = node.input(0);
  const Operand spread = depth_is_last
                             ? x.reshape({image[0], block, block, depth, image[2], image[3]})
                                   .transpose({0, 3, 4, 1, 5, 2})
                             : x.reshape({image[0], depth, block, block, image[2], image[3]})
                                   .transpose({0, 1, 4, 2, 5, 3});
  return {spread.reshape({image[0], depth, image[2] * block, image[3] * block})};
}

Outputs space_to_depth(Node& node) {
  const auto [image, block, depth_is_last] = Blocks(node);
  const ir::Dim height = floor_div(image[2], block);
  const ir::Dim width = floor_div(image[3], block);
  return {node.input(0)
              .reshape({image[0], image[1], height, block, width, block})
              .transpose(depth_is_last ? Axes{0, 3, 5, 1, 2, 4} : Axes{0, 1, 3, 5, 2, 4})
              .reshape({image[0], image[1] * block * block, height, width})};
}

constexpr auto kReshapingOperators = std::to_array<Operator>({
    {"DepthToSpace", 1, depth_to_space},
    {"Expand", 8, expand},
    {"Flatten", 1, flatten},
    {"Reshape", 5, reshape},
    {"SpaceToDepth", 1, space_to_depth},
    {"Squeeze", 1, squeeze},
    {"Tile", 6, tile},
    {"Transpose", 1, transpose},
    {"Unsqueeze", 1, unsqueeze},
});

}  // namespace

Family reshaping_operators() { return kReshapingOperators; }

}  // namespace swath::import::onnx
