#include "reference/indexing.h"

#include <algorithm>

namespace swath::reference {

Tensor take(const Tensor& data, int axis, std::span<const int64_t> sources) {
  Shape shape = data.shape();
  shape[axis] = std::ssize(sources);
  Tensor result(data.dtype(), std::move(shape));

  const auto [outer, size, inner] = AroundAxis(data.shape(), axis);
  const int64_t run_bytes = inner * static_cast<int64_t>(size_of(data.dtype()));
  const auto* from = static_cast<const std::byte*>(data.data());
  auto* to = static_cast<std::byte*>(result.data());
  for (int64_t row = 0; row < outer; ++row) {
    for (const int64_t source : sources) {
      to = std::copy_n(from + (row * size + source) * run_bytes, run_bytes, to);
    }
  }
  return result;
}

}  // namespace swath::reference
