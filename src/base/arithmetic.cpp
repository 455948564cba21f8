#include "base/arithmetic.h"

#include "base/errors.h"

namespace swath {

int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw past_limit("the size {} + {} is too large", a, b);
  return sum;
}

int64_t checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    throw past_limit("the size {} * {} is too large", a, b);
  }
  return product;
}

int64_t checked_product(std::span<const int64_t> factors) {
  int64_t product = 1;
  for (const int64_t factor : factors) product = checked_multiply(product, factor);
  return product;
}

}  // namespace swath
