// Operators that give a tensor another shape, border or resolution. Bytes keep their scale.
#include "import/known_values.h"
#include "import/tflite/operators.h"

namespace swath::import::tflite {
namespace {

using Mode = ir::Pad::Mode;

Outputs reshape(Node& node) {
  const Operand x = node.input(0);
  const bool has_list = node.has_input(1) && node.input(1).rank() == 1;
  const Shape listed =
      has_list ? Shape() : to_vector<int64_t>(required(node.op().options_as_Reshape()).sizes());
  ir::Dims shape = has_list ? node.known_sizes(1) : ir::Dims(listed.begin(), listed.end());
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = floor_div(ir::product(x.shape()), ir::product(shape));
  }
  return {x.reshape(shape)};
}

Outputs squeeze(Node& node) {
  const Operand x = node.input(0);
  const file::Sizes* const options = node.op().options_as_Squeeze();
  Axes axes;
  for (const int axis : to_vector<int>(options != nullptr ? options->sizes() : nullptr))
    axes.push_back(resolve_axis(axis, x.rank()));
  if (axes.empty())
    std::ranges::copy_if(axis_range(0, x.rank()), std::back_inserter(axes),
                         [&](int axis) { return x.size(axis) == 1; });
  return {x.squeeze(axes)};
}

Outputs expand_dims(Node& node) {
  return {node.input(0).unsqueeze({node.known_axis(1, node.input(0).rank() + 1)})};
}

Outputs transpose(Node& node) {
  Axes order;
  for (const int64_t axis : node.known_integers(1))
    order.push_back(resolve_axis(axis, node.input(0).rank()));
  return {node.input(0).transpose(order)};
}

Outputs shape(Node& node) {
  const Operand x = node.input(0);
  return {{node.builder(), node.builder().dim_tensor(node.output().dtype, {x.rank()}, x.shape())}};
}

Outputs fill(Node& node) { return {node.input(1).broadcast(node.known_sizes(0))}; }
Outputs zeros_like(Node& node) { return {node.real(0).scalar(0).broadcast(node.input(0).shape())}; }
Outputs broadcast_to(Node& node) { return {node.input(0).broadcast(node.known_sizes(1))}; }
Outputs tile(Node& node) { return {tiled(node.input(0), node.known_sizes(1))}; }

// A begin and an end for `count` axes from `first` on.
std::vector<ir::Pad::Axis> borders(const Node& node, int index, int first, int count) {
  const ir::Dims amounts = node.known_sizes(index);
  expect_length("the padding", amounts.size(), 2 * count);
  std::vector<ir::Pad::Axis> axes(node.input(0).rank());
  for (int i = 0; i < count; ++i) axes[first + i] = {amounts[2 * i], amounts[2 * i + 1]};
  return axes;
}

double zero_of(const Node& node) {
  return node.is_quantized() ? node.output().port().zero_point : 0;
}

Outputs pad(Node& node) {
  const auto values = node.has_input(2) ? known_numbers(node.input(2)) : std::vector{zero_of(node)};
  if (!values || values->size() != 1)
    throw unsupported("a padding value that varies is not supported");
  return {node.input(0).then(
      ir::Pad{borders(node, 1, 0, node.input(0).rank()), Mode::kConstant, values->front()})};
}

Outputs mirror_pad(Node& node) {
  Operand x = node.input(0);
  const auto axes = borders(node, 1, 0, x.rank());
  if (!required(node.op().options_as_MirrorPad()).repeats_edge())
    return {x.then(ir::Pad{axes, Mode::kReflect})};
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto& [begin, end] = axes[axis];
    if (begin == 0 && end == 0) continue;
    x = x.slice(axis, {begin - 1, begin, -1})
            .then(ir::Concat{axis}, {x, x.slice(axis, {x.size(axis) - 1, end, -1})});
  }
  return {x};
}

int64_t block_size(const file::Blocks* options) {
  if (required(options).size() < 1) throw malformed("the block size is {}", options->size());
  return options->size();
}

Outputs space_to_depth(Node& node) {
  const Operand x = node.input_of_rank(0, 4);
  const int64_t side = block_size(node.op().options_as_SpaceToDepth());
  const ir::Dim height = floor_div(x.size(1), side);
  const ir::Dim width = floor_div(x.size(2), side);
  return {x.reshape({x.size(0), height, side, width, x.size(3) * side})
              .transpose({0, 1, 3, 2, 4})
              .flatten_from(3)};
}

Outputs depth_to_space(Node& node) {
  const Operand x = node.input_of_rank(0, 4);
  const int64_t side = block_size(node.op().options_as_DepthToSpace());
  const ir::Dim channels = floor_div(x.size(3), side * side);
  return {x.reshape({x.size(0), x.size(1), x.size(2), side, channels * side})
              .transpose({0, 1, 3, 2, 4})
              .reshape({x.size(0), x.size(1) * side, x.size(2) * side, channels})};
}

// Of one or two spatial axes.
Shape batch_blocks(const Node& node) {
  Shape blocks = node.known_integers(1);
  if (blocks.empty() || blocks.size() > 2 || std::ranges::min(blocks) < 1)
    throw malformed("the blocks are {}", blocks);
  node.input_of_rank(0, static_cast<int>(blocks.size()) + 2);
  return blocks;
}

Outputs space_to_batch(Node& node) {
  const Shape blocks = batch_blocks(node);
  const auto count = static_cast<int>(blocks.size());
  const Operand x =
      node.input(0).then(ir::Pad{borders(node, 2, 1, count), Mode::kConstant, zero_of(node)});
  ir::Dims cut{x.size(0)};
  ir::Dims result = x.shape();
  for (int i = 0; i < count; ++i) {
    result[0] = result[0] * blocks[i];
    result[i + 1] = floor_div(x.size(i + 1), blocks[i]);
    cut.insert(cut.end(), {result[i + 1], blocks[i]});
  }
  cut.push_back(result.back());
  return {x.reshape(cut)
              .transpose(count == 1 ? Axes{2, 0, 1, 3} : Axes{2, 4, 0, 1, 3, 5})
              .reshape(result)};
}

Outputs batch_to_space(Node& node) {
  const Shape blocks = batch_blocks(node);
  const auto count = static_cast<int>(blocks.size());
  ir::Dims result = node.input(0).shape();
  result[0] = floor_div(result[0], checked_product(blocks));
  ir::Dims cut(blocks.begin(), blocks.end());
  cut.insert(cut.end(), result.begin(), result.end());
  for (int i = 0; i < count; ++i) result[i + 1] = result[i + 1] * blocks[i];
  Operand y = node.input(0)
                  .reshape(cut)
                  .transpose(count == 1 ? Axes{1, 2, 0, 3} : Axes{2, 3, 0, 4, 1, 5})
                  .reshape(result);
  for (int axis = 0; const auto& [begin, end] : borders(node, 2, 1, count)) {
    y = y.slice(axis, {begin, result[axis] - begin - end});
    ++axis;
  }
  return {y};
}

template <typename Options>
Outputs resize(const Node& node, const Options* options, ir::Resize::Mode mode) {
  using enum ir::Resize::Mapping;
  const Operand x = node.input_of_rank(0, 4);
  const ir::Dims size = node.known_sizes(1);
  expect_length("the size", size.size(), 2);
  const bool aligns = options != nullptr && options->align_corners();
  const bool is_centred = options != nullptr && options->half_pixel();
  if (aligns && is_centred)
    throw unsupported("align_corners with half_pixel_centers is not supported");
  const bool is_fixed_point = mode == ir::Resize::Mode::kLinear && node.is_quantized() &&
                              node.declared(0).dtype == DType::kInt8;
  return {x.then(ir::Resize{
      {{x.size(0)}, {size[0]}, {size[1]}, {x.size(3)}},
      mode,
      aligns       ? kAlignCorners
      : is_centred ? kHalfPixel
                   : kAsymmetric,
      aligns || is_centred ? ir::Resize::Rounding::kHalfUp : ir::Resize::Rounding::kFloor,
      is_fixed_point ? ir::Resize::Arithmetic::kTfliteFixedPoint
                     : ir::Resize::Arithmetic::kTflite})};
}

Outputs resize_bilinear(Node& node) {
  return resize(node, node.op().options_as_ResizeBilinear(), ir::Resize::Mode::kLinear);
}
Outputs resize_nearest(Node& node) {
  return resize(node, node.op().options_as_ResizeNearest(), ir::Resize::Mode::kNearest);
}

constexpr auto kMovingOperators = std::to_array<Operator>({
    {5, "DEPTH_TO_SPACE", depth_to_space},
    {22, "RESHAPE", reshape},
    {23, "RESIZE_BILINEAR", resize_bilinear},
    {26, "SPACE_TO_DEPTH", space_to_depth},
    {34, "PAD", pad},
    {37, "BATCH_TO_SPACE_ND", batch_to_space},
    {38, "SPACE_TO_BATCH_ND", space_to_batch},
    {39, "TRANSPOSE", transpose},
    {43, "SQUEEZE", squeeze},
    {60, "PADV2", pad},
    {69, "TILE", tile},
    {70, "EXPAND_DIMS", expand_dims},
    {77, "SHAPE", shape},
    {93, "ZEROS_LIKE", zeros_like},
    {94, "FILL", fill},
    {97, "RESIZE_NEAREST_NEIGHBOR", resize_nearest},
    {100, "MIRROR_PAD", mirror_pad},
    {130, "BROADCAST_TO", broadcast_to},
});

}  // namespace

Family moving_operators() { return kMovingOperators; }

}  // namespace swath::import::tflite
