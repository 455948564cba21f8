#include <utility>

#include "kernels/elementary.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// A polynomial is one long chain of dependent steps. A core can overlap only so many of those by
// itself, so the compiler is given several to interleave.
constexpr int kInterleaved = 4;

template <bool kRepeats, typename Lanes>
HWY_INLINE Vector load_operand(const float* row, int64_t column, const Lanes& lanes) {
  return kRepeats ? splat(*row) : lanes.load(row + column);
}

template <bool kRepeatsX, bool kRepeatsY, typename Compute>
HWY_NOINLINE HWY_FLATTEN void map_rows(const PointwiseArgs& shared, const Compute compute) {
  const PointwiseArgs args = shared;  // A copy, which no store can alias.
  for (int64_t row = 0; row < args.rows; ++row) {
    const float* const x = args.x.data + row * args.x.row_stride;
    float* const output = args.output + row * args.output_stride;
    const auto result_at = [&](int64_t column, const auto& lanes) {
      const Vector first = load_operand<kRepeatsX>(x, column, lanes);
      const auto other = [&](const PointwiseArgs::Operand& operand) {
        return load_operand<kRepeatsY>(operand.data + row * operand.row_stride, column, lanes);
      };
      if constexpr (std::is_invocable_v<Compute, Vector>) {
        return compute(first);
      } else if constexpr (std::is_invocable_v<Compute, Vector, Vector>) {
        return compute(first, other(args.y));
      } else {
        return compute(first, other(args.y), other(args.z));
      }
    };

    int64_t column = 0;
    for (; column + kInterleaved * kLanes <= args.columns; column += kInterleaved * kLanes) {
      Vector results[kInterleaved];
      unrolled<kInterleaved>(
          [&](auto i) { results[i] = result_at(column + i * kLanes, AllLanes{}); });
      unrolled<kInterleaved>([&](auto i) { store(results[i], output + column + i * kLanes); });
    }
    for (; column < args.columns; column += kLanes) {
      const FirstLanes lanes(std::min<int64_t>(kLanes, args.columns - column));
      lanes.store(result_at(column, lanes), output + column);
    }
  }
}

template <typename Compute>
void map(const PointwiseArgs& args, const Compute& compute) {
  if (args.x.repeats) return map_rows<true, false>(args, compute);
  if constexpr (!std::is_invocable_v<Compute, Vector>) {
    if (args.y.repeats) return map_rows<false, true>(args, compute);
  }
  map_rows<false, false>(args, compute);
}

HWY_INLINE Vector leaky(Vector x, Vector slope) { return hn::IfThenElse(x < zero(), x * slope, x); }

}  // namespace

void pointwise(const PointwiseArgs& args) {
  const Vector alpha = splat(args.alpha);
  const Vector beta = splat(args.beta);
  const auto hard_sigmoid = [=](Vector x) {
    return clamp(hn::MulAdd(x, alpha, beta), zero(), splat(1));
  };
  const auto elu = [=](Vector x) {
    return hn::IfThenElse(x < zero(), alpha * expm1_of_negative(x), x);
  };

  using enum Function;
  // clang-format off
  switch (args.function) {
    case kAbs:         return map(args, [](Vector x) { return hn::Abs(x); });
    case kNegate:      return map(args, [](Vector x) { return hn::Neg(x); });
    case kFloor:       return map(args, [](Vector x) { return hn::Floor(x); });
    case kCeil:        return map(args, [](Vector x) { return hn::Ceil(x); });
    case kRound:       return map(args, [](Vector x) { return hn::Round(x); });
    case kSqrt:        return map(args, [](Vector x) { return hn::Sqrt(x); });
    case kExp:         return map(args, [](Vector x) { return exp(x); });
    case kLog:         return map(args, [](Vector x) { return log(x); });
    case kErf:         return map(args, [](Vector x) { return erf(x); });
    case kTanh:        return map(args, [](Vector x) { return tanh(x); });
    case kSigmoid:     return map(args, [](Vector x) { return splat(1) / logistic_denominator(x); });
    case kSoftplus:    return map(args, [](Vector x) { return softplus(x); });
    case kClamp:       return map(args, [=](Vector x) { return clamp(x, alpha, beta); });
    case kLeakyRelu:   return map(args, [=](Vector x) { return leaky(x, alpha); });
    case kElu:         return map(args, elu);
    case kHardSigmoid: return map(args, hard_sigmoid);
    case kHardSwish:   return map(args, [=](Vector x) { return x * hard_sigmoid(x); });
    case kAffine:      return map(args, [=](Vector x) { return hn::MulAdd(x, alpha, beta); });
    case kThreshold:   return map(args, [=](Vector x) { return hn::IfThenZeroElse(x <= alpha, x); });
    case kSoftsign:    return map(args, [](Vector x) { return x / (hn::Abs(x) + splat(1)); });
    case kSilu:        return map(args, [](Vector x) { return x / logistic_denominator(x); });
    case kGelu:        return map(args, [](Vector x) { return gelu(x); });
    case kAdd:         return map(args, [](Vector x, Vector y) { return x + y; });
    case kSubtract:    return map(args, [](Vector x, Vector y) { return x - y; });
    case kMultiply:    return map(args, [](Vector x, Vector y) { return x * y; });
    case kDivide:      return map(args, [](Vector x, Vector y) { return x / y; });
    case kMinimum:     return map(args, [](Vector x, Vector y) { return minimum(x, y); });
    case kMaximum:     return map(args, [](Vector x, Vector y) { return maximum(x, y); });
    case kPrelu:       return map(args, [](Vector x, Vector y) { return leaky(x, y); });
    case kMultiplyAdd: return map(args, [](Vector x, Vector y, Vector z) { return x * y + z; });
    default:           std::unreachable();  // See has_kernel.
  }
  // clang-format on
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
