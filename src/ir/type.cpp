#include "ir/type.h"

#include "base/errors.h"

namespace swath::ir {

std::string Type::to_string() const {
  return formatted("{}[{}]", name_of(dtype), fmt::join(shape, ", "));
}

void validate(const Type& type) {
  if (type.rank() > kMaxRank) {
    throw past_limit("a tensor may have {} axes, but {} has {}", kMaxRank, type.to_string(),
                     type.rank());
  }
  auto bytes = static_cast<int64_t>(size_of(type.dtype));
  for (const Dim& size : type.shape) {
    // Skipping zeros makes sure that the strides of an empty tensor fit as well.
    if (!size.is_number() || size == 0) continue;
    if (size.number() < 0) throw malformed("{} has a negative size", type.to_string());
    if (__builtin_mul_overflow(bytes, size.number(), &bytes)) {
      throw past_limit("{} has too many elements", type.to_string());
    }
  }
}

}  // namespace swath::ir
