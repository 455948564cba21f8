#include "runtime/layout.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/tensors.h"

namespace swath::runtime {
namespace {

using testing::Random;

// A tensor whose elements are their own offsets in memory, and which is really moved.
struct Moved {
  Shape shape;
  std::vector<int64_t> offsets;

  // The tensor of `new_shape` whose element `index` is this one's element `source(index)`.
  template <typename Source>
  Moved gather(const Shape& new_shape, const Source& source) const {
    Moved result{new_shape};
    Box(new_shape).for_each_index([&](const Index& index) {
      const Index from = source(index);
      int64_t flat = 0;
      for (std::size_t axis = 0; axis < shape.size(); ++axis)
        flat = flat * shape[axis] + from[axis];
      result.offsets.push_back(offsets.at(flat));
    });
    return result;
  }
};

std::vector<int64_t> offsets_in(const Layout& layout, const Box& box) {
  std::vector<int64_t> offsets;
  box.for_each_index([&](const Index& index) { offsets.push_back(layout.offset_of(index)); });
  return offsets;
}

Shape random_shape(Random& random, int64_t size) {
  Shape shape(random.between(1, 4), 1);
  for (int64_t factor = 2; size > 1; ++factor) {
    for (; size % factor == 0; size /= factor)
      shape[random.between(0, std::ssize(shape) - 1)] *= factor;
  }
  return shape;
}

void slice(Random& random, Layout& layout, Moved& moved) {
  const auto axis = static_cast<int>(random.between(0, layout.rank - 1));
  const int64_t start = random.between(0, moved.shape[axis] - 1);
  const int64_t step = random.one_of({-2, -1, 1, 1, 2, 3});
  Shape shape = moved.shape;
  shape[axis] = ceil_div(step > 0 ? shape[axis] - start : start + 1, std::abs(step));
  layout = layout.sliced(axis, start, shape[axis], step);
  moved = moved.gather(shape, [&](Index index) {
    index[axis] = start + index[axis] * step;
    return index;
  });
}

void transpose(Random& random, Layout& layout, Moved& moved) {
  std::vector<int> order(layout.rank);
  std::ranges::iota(order, 0);
  for (int axis = 1; axis < layout.rank; ++axis)
    std::swap(order[axis], order[random.between(0, axis)]);
  Shape shape;
  for (const int axis : order) shape.push_back(moved.shape[axis]);
  layout = layout.transposed(order);
  moved = moved.gather(shape, [&](const Index& index) {
    Index from{};
    for (int axis = 0; axis < layout.rank; ++axis) from[order[axis]] = index[axis];
    return from;
  });
}

void broadcast(Random& random, Layout& layout, Moved& moved) {
  Shape shape = moved.shape;
  for (int64_t& size : shape) size = size == 1 ? random.between(1, 2) : size;
  layout = layout.broadcast_to(shape);
  moved = moved.gather(shape, [&](Index index) {
    for (int axis = 0; axis < layout.rank; ++axis) index[axis] %= moved.shape[axis];
    return index;
  });
}

// Whether any strides reach these offsets. The first step along each axis leaves only one choice.
bool has_strides(const Shape& shape, const std::vector<int64_t>& offsets) {
  Layout layout = Layout::dense(shape);
  for (int64_t& stride : layout.strides) stride = offsets[stride] - offsets[0];
  layout.offset = offsets[0];
  return offsets_in(layout, Box(shape)) == offsets;
}

void reshape(Random& random, Layout& layout, Moved& moved) {
  const Shape shape = random_shape(random, std::ssize(moved.offsets));
  const std::optional<Layout> result = layout.reshaped(shape);
  EXPECT_EQ(result.has_value(), has_strides(shape, moved.offsets));
  if (!result) return;
  layout = *result;
  moved.shape = shape;
}

TEST(Layout, FindsTheElementsOfAnyChainOfViews) {
  for (int seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int64_t size = random.one_of({1, 16, 36, 60, 144});
    Moved moved{random_shape(random, size), std::vector<int64_t>(size)};
    std::ranges::iota(moved.offsets, 0);
    Layout layout = Layout::dense(moved.shape);
    for (int step = 0; step < 5; ++step) {
      random.one_of({slice, transpose, broadcast, reshape, reshape})(random, layout, moved);
      ASSERT_TRUE(std::ranges::equal(layout.shape(), moved.shape));
      ASSERT_EQ(offsets_in(layout, Box(moved.shape)), moved.offsets);
      const auto [first, last] = std::ranges::minmax(moved.offsets);
      EXPECT_EQ(layout.extent(Box(moved.shape)), (Range{first, last + 1}));
      const auto jumps = [](int64_t a, int64_t b) { return b != a + 1; };
      EXPECT_EQ(layout.is_dense(),
                std::ranges::adjacent_find(moved.offsets, jumps) == moved.offsets.end());
    }
  }
}

TEST(Layout, HoldsABoxUnderItsIndicesInTheWholeTensor) {
  const Box box = Box(Shape{9, 9, 3}).with(0, {4, 6}).with(1, {7, 8});
  EXPECT_EQ(offsets_in(Layout::holding(box), box), (std::vector<int64_t>{0, 1, 2, 3, 4, 5}));
}

TEST(Layout, ReshapesAnEmptyTensorFreely) {
  const Shape shape{5, 0};
  const std::optional<Layout> layout = Layout::dense(Shape{0, 3}).reshaped(shape);
  ASSERT_TRUE(layout.has_value());
  EXPECT_TRUE(layout->extent(Box(shape)).empty());
}

}  // namespace
}  // namespace swath::runtime
