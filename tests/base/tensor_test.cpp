#include "swath/tensor.h"

#include "base/throws.h"

namespace swath {
namespace {

using testing::throws;
using enum Error::Kind;

TEST(Tensor, CountsElementsAndBytes) {
  EXPECT_EQ(Tensor().size(), 0);
  EXPECT_EQ(Tensor(DType::kInt64, {}).size_in_bytes(), 8U);
  EXPECT_EQ(Tensor(DType::kFloat16, {2, 3}).size_in_bytes(), 12U);
  EXPECT_EQ(Tensor(DType::kBool, {2, 0}).size(), 0);
}

TEST(Tensor, KeepsItsElementsAliveInAReshapedCopy) {
  Tensor original = Tensor::from<float>({2, 2}, {1, 2, 3, 4});
  const Tensor flat = original.reshaped({4});
  original.values<float>()[3] = 9;
  original = {};
  EXPECT_EQ(flat.shape(), Shape{4});
  EXPECT_EQ(flat.values<float>()[3], 9);
}

TEST(Tensor, BorrowsWithoutACopy) {
  const float value = 1;
  EXPECT_EQ(Tensor::borrow(DType::kFloat32, {1}, &value).data(), &value);
}

TEST(Tensor, RefusesAWrongTypeOrSize) {
  const Tensor tensor(DType::kInt8, {2, 3});
  EXPECT_THAT([&] { tensor.values<float>(); }, throws(kBadArgument, "int8, not float32"));
  EXPECT_THAT([&] { tensor.reshaped({7}); }, throws(kBadArgument, "7 elements, not 6"));
  EXPECT_THAT([] { Tensor::from<float>({2}, {1}); }, throws(kBadArgument, "2 elements, not 1"));
}

TEST(Tensor, RefusesAnImpossibleShape) {
  EXPECT_THAT([] { return Tensor(DType::kInt8, {-1, -1}); }, throws(kBadArgument, "negative"));
  EXPECT_THAT([] { return Tensor(DType::kFloat32, {1 << 30, 1 << 30, 4}); },
              throws(kLimit, "too large"));
}

}  // namespace
}  // namespace swath
