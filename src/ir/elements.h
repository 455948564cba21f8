// What Cast means, and the way between a tensor of any type and a vector of one wide type.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/element.h"
#include "swath/tensor.h"

namespace swath::ir {

constexpr bool is_integer(DType dtype) { return !is_float(dtype) && dtype != DType::kBool; }

constexpr bool is_byte(DType dtype) { return dtype == DType::kInt8 || dtype == DType::kUInt8; }
// Whether the type is one of those that hold sizes and indices.
constexpr bool is_index(DType dtype) { return dtype == DType::kInt32 || dtype == DType::kInt64; }

// Defined for every value. An integer wraps around to fit another. A float rounds towards zero and
// saturates to fit an integer, and NaN gives zero. Whatever is not zero is true.
template <typename To, typename From>
To cast_element(const From& value) {
  if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool> && !std::is_integral_v<From>) {
    using Limits = std::numeric_limits<To>;
    const auto wide = static_cast<double>(value);
    if (std::isnan(wide)) return 0;
    if (wide <= static_cast<double>(Limits::min())) return Limits::min();
    if (wide >= static_cast<double>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

// The elements of `tensor`, each cast to `Wide`.
template <typename Wide>
std::vector<Wide> widen(const Tensor& tensor) {
  std::vector<Wide> values(static_cast<std::size_t>(tensor.size()));
  visit_element_type(tensor.dtype(), [&]<typename T>(std::type_identity<T>) {
    // A constant may lie in a file, which need not align it, nor keep its bools to 0 and 1.
    using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    const auto* bytes = static_cast<const std::byte*>(tensor.data());
    for (std::size_t i = 0; i < values.size(); ++i) {
      Stored element;
      std::memcpy(&element, bytes + i * sizeof(element), sizeof(element));
      values[i] = cast_element<Wide>(static_cast<T>(element));
    }
  });
  return values;
}

// A tensor of `values`, each cast to `dtype`. There is one for each element of `shape`.
template <typename Wide>
Tensor narrow(const std::vector<Wide>& values, DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape));
  visit_element_type(dtype, [&]<typename T>(std::type_identity<T>) {
    T* elements = static_cast<T*>(tensor.data());
    for (std::size_t i = 0; i < values.size(); ++i) elements[i] = cast_element<T>(values[i]);
  });
  return tensor;
}

// Calls `visitor(std::type_identity<Wide>{})` with the one of double, int64_t and uint64_t that
// holds every value of `dtype`.
template <typename Visitor>
decltype(auto) visit_wide_type(DType dtype, Visitor&& visitor) {
  if (is_float(dtype)) return visitor(std::type_identity<double>{});
  if (dtype == DType::kUInt64) return visitor(std::type_identity<std::uint64_t>{});
  return visitor(std::type_identity<std::int64_t>{});
}

// A tensor with `value`, cast to `dtype`, in every place.
inline Tensor filled(DType dtype, Shape shape, double value) {
  Tensor tensor(dtype, std::move(shape));
  visit_element_type(dtype, [&]<typename T>(std::type_identity<T>) {
    std::fill_n(static_cast<T*>(tensor.data()), tensor.size(), cast_element<T>(value));
  });
  return tensor;
}

}  // namespace swath::ir
