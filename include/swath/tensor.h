#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "swath/error.h"
#include "swath/export.h"

namespace swath {

enum class DType : std::uint8_t {
  kFloat16,
  kFloat32,
  kFloat64,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kBool,
};

/// Bytes in one element.
SWATH_EXPORT std::size_t size_of(DType dtype);

/// The type's name as numpy spells it, such as "float32".
SWATH_EXPORT std::string_view name_of(DType dtype);

/// The element type that stands for the C++ type `T`.
template <typename T>
consteval DType dtype_of() {
  if (std::is_same_v<T, float>) return DType::kFloat32;
  if (std::is_same_v<T, double>) return DType::kFloat64;
  if (std::is_same_v<T, bool>) return DType::kBool;
  static_assert(std::is_arithmetic_v<T>, "tensors hold numbers");
  constexpr bool kSigned = std::is_signed_v<T>;
  if (sizeof(T) == 1) return kSigned ? DType::kInt8 : DType::kUInt8;
  if (sizeof(T) == 2) return kSigned ? DType::kInt16 : DType::kUInt16;
  if (sizeof(T) == 4) return kSigned ? DType::kInt32 : DType::kUInt32;
  return kSigned ? DType::kInt64 : DType::kUInt64;
}

using Shape = std::vector<std::int64_t>;

/// A dense array in row-major order. Copies of a tensor share its elements.
class SWATH_EXPORT Tensor {
 public:
  /// An empty float32 vector.
  Tensor() = default;

  /// Allocates elements and leaves them unset.
  Tensor(DType dtype, Shape shape);

  /// Uses the elements at `data`, which stay alive as long as any copy of the tensor does.
  Tensor(DType dtype, Shape shape, std::shared_ptr<void> data);

  /// Uses the caller's elements with no copy. They must outlive the tensor and its copies.
  static Tensor borrow(DType dtype, Shape shape, const void* data);

  /// Allocates elements and copies `values` into them.
  template <typename T>
  static Tensor from(Shape shape, const std::vector<T>& values) {
    Tensor tensor(dtype_of<T>(), std::move(shape));
    tensor.expect_size(values.size());
    std::copy(values.begin(), values.end(), tensor.values<T>().begin());
    return tensor;
  }

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return static_cast<int>(shape_.size()); }
  std::int64_t size() const { return size_; }
  std::size_t size_in_bytes() const { return static_cast<std::size_t>(size_) * size_of(dtype_); }

  void* data() { return data_.get(); }
  const void* data() const { return data_.get(); }

  /// The elements. Throws unless `T` is their type.
  template <typename T>
  std::span<T> values() {
    expect_dtype(dtype_of<T>());
    return {static_cast<T*>(data()), static_cast<std::size_t>(size_)};
  }

  template <typename T>
  std::span<const T> values() const {
    expect_dtype(dtype_of<T>());
    return {static_cast<const T*>(data()), static_cast<std::size_t>(size_)};
  }

  /// A tensor with elements of its own.
  Tensor copy() const;

  /// The same elements under another shape of the same size.
  Tensor reshaped(Shape shape) const;

 private:
  void expect_dtype(DType dtype) const;
  void expect_size(std::size_t size) const;

  DType dtype_ = DType::kFloat32;
  Shape shape_{0};
  std::int64_t size_ = 0;
  std::shared_ptr<void> data_;
};

}  // namespace swath
