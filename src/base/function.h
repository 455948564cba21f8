// The functions of single elements that graphs name and kernels compute. NaN passes through each.
#pragma once

#include <cstdint>
#include <string_view>

namespace swath {

enum class Function : std::uint8_t {
  // Of one operand x, with the parameters alpha and beta.
  kAbs,
  kNegate,
  kFloor,
  kCeil,
  kRound,  // Ties go to even.
  kSqrt,
  kExp,
  kLog,
  kErf,
  kTanh,
  kSigmoid,
  kSoftplus,
  kClamp,        // min(max(x, alpha), beta)
  kLeakyRelu,    // x < 0 ? alpha * x : x
  kElu,          // x < 0 ? alpha * (exp(x) - 1) : x
  kHardSigmoid,  // min(max(alpha * x + beta, 0), 1)
  kHardSwish,    // x * hard_sigmoid(x)
  kAffine,       // alpha * x + beta
  kThreshold,    // x <= alpha ? 0 : x
  kSoftsign,     // x / (1 + |x|)
  kSilu,         // x * sigmoid(x)
  kGelu,         // x * (1 + erf(x / sqrt(2))) / 2
  kExpm1,
  kLog1p,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kAsinh,
  kAcosh,
  kAtanh,
  kNot,

  // Of two operands x and y.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,  // Integers round towards zero.
  kPower,
  kMinimum,
  kMaximum,
  kPrelu,      // x < 0 ? y * x : x
  kRemainder,  // Of floats, with the sign of x.
  kBitAnd,
  kBitOr,
  kBitXor,
  kShiftLeft,
  kShiftRight,
  kEqual,
  kLess,
  kLessOrEqual,
  kAnd,
  kOr,

  // Of three operands x, y and z.
  kMultiplyAdd,  // x * y + z, with the bits of those two steps.
  kSelect,       // x ? y : z
};

constexpr int operand_count(Function function) {
  if (function >= Function::kMultiplyAdd) return 3;
  return function >= Function::kAdd ? 2 : 1;
}

// In lower case, such as "hard_swish".
std::string_view name_of(Function function);

}  // namespace swath
