#include "import/storage.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "base/errors.h"

namespace swath::import {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as files hold them");

// Up to a page, a copy costs less than faulting the page in a second time.
constexpr std::size_t kMaxEagerBytes = 4096;

}  // namespace

Storage Storage::part(Bytes inside) const {
  Storage result = *this;
  result.bytes_ = inside;
  return result;
}

ir::Constant Storage::as_constant(DType dtype, Shape shape) const {
  const int64_t expected =
      checked_multiply(checked_product(shape), static_cast<int64_t>(size_of(dtype)));
  if (expected != std::ssize(bytes_)) {
    throw malformed("{}{} takes {} bytes, but the file holds {}", name_of(dtype), shape, expected,
                    bytes_.size());
  }
  if (bytes_.size() <= kMaxEagerBytes) return ir::Constant(copy(dtype, shape));
  return {dtype, shape, [storage = *this, dtype, shape] {
            Tensor tensor = storage.copy(dtype, shape);
            storage.release();
            return tensor;
          }};
}

void Storage::release() const {
  if (file_) file_->release(bytes_);
}

Tensor Storage::copy(DType dtype, Shape shape) const {
  Tensor tensor(dtype, std::move(shape));
  if (dtype == DType::kBool) {
    // A C++ bool may hold no byte but 0 and 1.
    std::ranges::transform(bytes_, tensor.values<bool>().begin(),
                           [](std::byte byte) { return byte != std::byte{0}; });
  } else {
    std::ranges::copy(bytes_, static_cast<std::byte*>(tensor.data()));
  }
  return tensor;
}

}  // namespace swath::import
