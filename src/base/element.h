// From a run-time element type to the C++ type that holds it.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "swath/tensor.h"

namespace swath {

using Float16 = _Float16;

constexpr bool is_float(DType dtype) {
  return dtype == DType::kFloat16 || dtype == DType::kFloat32 || dtype == DType::kFloat64;
}

// Calls `visitor(std::type_identity<T>{})` with the C++ type of `dtype`.
template <typename Visitor>
decltype(auto) visit_element_type(DType dtype, Visitor&& visitor) {
  using std::type_identity;
  // clang-format off
  switch (dtype) {
    case DType::kFloat16: return visitor(type_identity<Float16>{});
    case DType::kFloat32: return visitor(type_identity<float>{});
    case DType::kFloat64: return visitor(type_identity<double>{});
    case DType::kInt8:    return visitor(type_identity<std::int8_t>{});
    case DType::kInt16:   return visitor(type_identity<std::int16_t>{});
    case DType::kInt32:   return visitor(type_identity<std::int32_t>{});
    case DType::kInt64:   return visitor(type_identity<std::int64_t>{});
    case DType::kUInt8:   return visitor(type_identity<std::uint8_t>{});
    case DType::kUInt16:  return visitor(type_identity<std::uint16_t>{});
    case DType::kUInt32:  return visitor(type_identity<std::uint32_t>{});
    case DType::kUInt64:  return visitor(type_identity<std::uint64_t>{});
    case DType::kBool:    return visitor(type_identity<bool>{});
  }
  // clang-format on
  std::unreachable();
}

}  // namespace swath
