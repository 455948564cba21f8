#include "elements.h"

#include <cmath>
#include <limits>
#include <utility>

namespace swath::cli {
namespace {

// Calls `visitor(T{})` with the C++ type of `dtype`.
template <typename Visitor>
auto with_type(DType dtype, const Visitor& visitor) {
  // clang-format off
  switch (dtype) {
    case DType::kFloat16: return visitor(_Float16{});
    case DType::kFloat32: return visitor(float{});
    case DType::kFloat64: return visitor(double{});
    case DType::kInt8:    return visitor(int8_t{});
    case DType::kInt16:   return visitor(int16_t{});
    case DType::kInt32:   return visitor(int32_t{});
    case DType::kInt64:   return visitor(int64_t{});
    case DType::kUInt8:   return visitor(uint8_t{});
    case DType::kUInt16:  return visitor(uint16_t{});
    case DType::kUInt32:  return visitor(uint32_t{});
    case DType::kUInt64:  return visitor(uint64_t{});
    case DType::kBool:    return visitor(bool{});
  }
  // clang-format on
  std::unreachable();
}

}  // namespace

bool is_float(DType dtype) { return name_of(dtype).starts_with("float"); }

double element_at(const Tensor& tensor, int64_t index) {
  return with_type(tensor.dtype(), [&]<typename T>(T) {
    return static_cast<double>(static_cast<const T*>(tensor.data())[index]);
  });
}

Tensor generate(DType dtype, const Shape& shape, const std::function<double(int64_t)>& value) {
  Tensor tensor(dtype, shape);
  with_type(dtype, [&]<typename T>(T) {
    T* elements = static_cast<T*>(tensor.data());
    for (int64_t i = 0; i < tensor.size(); ++i) elements[i] = static_cast<T>(value(i));
  });
  return tensor;
}

double quantized(double real, DType dtype, const Scale& by) {
  return with_type(dtype, [&]<typename T>(T) {
    using Limits = std::numeric_limits<std::conditional_t<std::is_integral_v<T>, T, int>>;
    // The largest 64-bit integers round up in double, and so past their type.
    const double most = std::floor(std::nextafter(static_cast<double>(Limits::max()) + 1, 0));
    return std::fmin(
        std::fmax(std::round(real / by.scale) + by.zero_point, static_cast<double>(Limits::min())),
        most);
  });
}

Tensor dequantized(const Tensor& tensor, const TensorInfo& info) {
  if (!info.quantization) return tensor;
  return generate(DType::kFloat32, tensor.shape(), [&, by = *info.quantization](int64_t index) {
    return (element_at(tensor, index) - by.zero_point) * by.scale;
  });
}

}  // namespace swath::cli
