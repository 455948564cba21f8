#include "swath/tensor.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/arithmetic.h"
#include "base/element.h"
#include "base/errors.h"
#include "base/memory.h"

namespace swath {
namespace {

int64_t count_elements(DType dtype, const Shape& shape) {
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    throw bad_argument("the shape {} has a negative size", shape);
  }
  const int64_t count = checked_product(shape);
  checked_multiply(count, static_cast<int64_t>(size_of(dtype)));  // The bytes must fit too.
  return count;
}

}  // namespace

std::size_t size_of(DType dtype) {
  return visit_element_type(dtype, []<typename T>(std::type_identity<T>) { return sizeof(T); });
}

std::string_view name_of(DType dtype) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"float16", "float32", "float64", "int8", "int16", "int32",
                                       "int64", "uint8", "uint16", "uint32", "uint64", "bool"});
  return kNames.at(static_cast<std::size_t>(dtype));
}

Tensor::Tensor(DType dtype, Shape shape) : Tensor(dtype, std::move(shape), nullptr) {
  data_ = allocate(size_in_bytes());
}

Tensor::Tensor(DType dtype, Shape shape, std::shared_ptr<void> data)
    : dtype_(dtype),
      shape_(std::move(shape)),
      size_(count_elements(dtype, shape_)),
      data_(std::move(data)) {}

Tensor Tensor::borrow(DType dtype, Shape shape, const void* data) {
  const std::shared_ptr<void> no_owner;
  return {dtype, std::move(shape), std::shared_ptr<void>(no_owner, const_cast<void*>(data))};
}

Tensor Tensor::copy() const {
  Tensor result(dtype_, shape_);
  std::copy_n(static_cast<const std::byte*>(data()), size_in_bytes(),
              static_cast<std::byte*>(result.data()));
  return result;
}

Tensor Tensor::reshaped(Shape shape) const {
  Tensor result(dtype_, std::move(shape), data_);
  result.expect_size(static_cast<std::size_t>(size_));
  return result;
}

void Tensor::expect_dtype(DType dtype) const {
  if (dtype != dtype_) {
    throw bad_argument("the tensor holds {}, not {}", name_of(dtype_), name_of(dtype));
  }
}

void Tensor::expect_size(std::size_t size) const {
  if (std::cmp_not_equal(size, size_)) {
    throw bad_argument("the shape {} holds {} elements, not {}", shape_, size_, size);
  }
}

}  // namespace swath
