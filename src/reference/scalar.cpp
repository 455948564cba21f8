#include "reference/scalar.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <utility>

#include "base/errors.h"
#include "ir/elements.h"

namespace swath::reference {
namespace {

using enum Function;
using std::uint64_t;

// Unlike std::min and std::max, these pass on a NaN from either side.
template <typename T>
T minimum(T x, T y) {
  return std::isnan(y) ? y : std::min(x, y);
}

template <typename T>
T maximum(T x, T y) {
  return std::isnan(y) ? y : std::max(x, y);
}

template <typename T>
T clamp(T x, double low, double high) {
  return minimum(maximum(x, ir::cast_element<T>(low)), ir::cast_element<T>(high));
}

double sigmoid(double x) { return std::exp(std::min(x, 0.0)) / (1 + std::exp(-std::abs(x))); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

// erfc keeps its precision far below zero, where 1 + erf has none left.
double gelu(double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }

template <std::integral T>
T divide(T x, T y) {
  if (y == 0) throw bad_argument("the integer {} is divided by zero", x);
  // The least integer has no negation, and dividing it by -1 traps.
  return std::cmp_equal(y, -1) ? static_cast<T>(-static_cast<uint64_t>(x)) : x / y;
}

template <std::integral T>
T power(T x, T y) {
  auto base = static_cast<uint64_t>(x);
  auto exponent = static_cast<uint64_t>(y);
  if (std::cmp_less(y, 0)) {
    base = static_cast<uint64_t>(divide<T>(1, x));
    exponent = -exponent;
  }
  uint64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) result *= base;
  }
  return static_cast<T>(result);
}

// The functions that only compare, and so read the same for every type.
template <typename T>
T apply_comparing(const ir::Pointwise& op, T x, T y) {
  // clang-format off
  switch (op.function) {
    case kClamp:       return clamp(x, op.alpha, op.beta);
    case kMinimum:     return minimum(x, y);
    case kMaximum:     return maximum(x, y);
    case kEqual:       return x == y;
    case kLess:        return x < y;
    case kLessOrEqual: return x <= y;
    case kNot:         return x == 0;
    case kAnd:         return x != 0 && y != 0;
    case kOr:          return x != 0 || y != 0;
    default:           throw malformed("{} is not defined for this type", name_of(op.function));
  }
  // clang-format on
}

template <std::integral T>
T apply_integer(const ir::Pointwise& op, T x, T y) {
  // Only unsigned arithmetic may overflow. It gives the same bits for either sign.
  const auto a = static_cast<uint64_t>(x);
  const auto b = static_cast<uint64_t>(y);
  const bool is_negative = std::cmp_less(x, 0);
  // clang-format off
  switch (op.function) {
    case kFloor:
    case kCeil:
    case kRound:    return x;
    case kAbs:      return static_cast<T>(is_negative ? -a : a);
    case kNegate:   return static_cast<T>(-a);
    case kAdd:      return static_cast<T>(a + b);
    case kSubtract: return static_cast<T>(a - b);
    case kMultiply: return static_cast<T>(a * b);
    case kPrelu:    return static_cast<T>(is_negative ? a * b : a);
    case kBitAnd:   return x & y;
    case kBitOr:    return x | y;
    case kBitXor:   return x ^ y;
    case kShiftLeft:  return b < 64 ? static_cast<T>(a << b) : 0;
    case kShiftRight: return b < 64 ? x >> b : (is_negative ? static_cast<T>(-1) : 0);
    case kDivide:   return divide(x, y);
    case kPower:    return power(x, y);
    default:        return apply_comparing(op, x, y);
  }
  // clang-format on
}

}  // namespace

double apply(const ir::Pointwise& op, double x, double y) {
  // clang-format off
  switch (op.function) {
    case kAbs:         return std::abs(x);
    case kNegate:      return -x;
    case kFloor:       return std::floor(x);
    case kCeil:        return std::ceil(x);
    case kRound:       return std::nearbyint(x);
    case kSqrt:        return std::sqrt(x);
    case kExp:         return std::exp(x);
    case kLog:         return std::log(x);
    case kErf:         return std::erf(x);
    case kTanh:        return std::tanh(x);
    case kSigmoid:     return sigmoid(x);
    case kSoftplus:    return softplus(x);
    case kLeakyRelu:   return x < 0 ? op.alpha * x : x;
    case kElu:         return x < 0 ? op.alpha * std::expm1(x) : x;
    case kHardSigmoid: return clamp(op.alpha * x + op.beta, 0, 1);
    case kHardSwish:   return x * clamp(op.alpha * x + op.beta, 0, 1);
    case kAffine:      return op.alpha * x + op.beta;
    case kThreshold:   return x <= op.alpha ? 0 : x;
    case kSoftsign:    return x / (1 + std::abs(x));
    case kSilu:        return x * sigmoid(x);
    case kGelu:        return gelu(x);
    case kExpm1:       return std::expm1(x);
    case kLog1p:       return std::log1p(x);
    case kSin:        return std::sin(x);
    case kCos:        return std::cos(x);
    case kTan:        return std::tan(x);
    case kAsin:       return std::asin(x);
    case kAcos:       return std::acos(x);
    case kAtan:       return std::atan(x);
    case kSinh:       return std::sinh(x);
    case kCosh:       return std::cosh(x);
    case kAsinh:      return std::asinh(x);
    case kAcosh:      return std::acosh(x);
    case kAtanh:      return std::atanh(x);
    case kRemainder:   return std::fmod(x, y);
    case kAdd:         return x + y;
    case kSubtract:    return x - y;
    case kMultiply:    return x * y;
    case kDivide:      return x / y;
    case kPower:       return std::pow(x, y);
    case kPrelu:       return x < 0 ? y * x : x;
    default:           return apply_comparing(op, x, y);
  }
  // clang-format on
}

int64_t apply(const ir::Pointwise& op, int64_t x, int64_t y) { return apply_integer(op, x, y); }
uint64_t apply(const ir::Pointwise& op, uint64_t x, uint64_t y) { return apply_integer(op, x, y); }

}  // namespace swath::reference
