// Combines a list of elements into one, for Reduce and for Pool.
#pragma once

#include <limits>
#include <vector>

#include "ir/elements.h"
#include "ir/ops/reducing.h"
#include "reference/scalar.h"

namespace swath::reference {

template <typename Wide>
class Reduction {
 public:
  using Kind = ir::Reduce::Kind;

  // An empty list gives the step's identity in `dtype`, such as -128 for the largest of no int8.
  Reduction(Kind kind, DType dtype) : is_mean_(kind == Kind::kMean) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (kind == Kind::kProduct) {
      step_ = {Function::kMultiply};
      identity_ = 1;
    } else if (kind == Kind::kMin) {
      step_ = {Function::kMinimum};
      identity_ = nearest_in(dtype, kInfinity);
    } else if (kind == Kind::kMax) {
      step_ = {Function::kMaximum};
      identity_ = dtype == DType::kBool ? 0 : nearest_in(dtype, -kInfinity);
    }
  }

  Wide operator()(const std::vector<Wide>& values) const {
    Wide result = identity_;
    for (const Wide value : values) result = apply(step_, result, value);
    return is_mean_ ? apply({Function::kDivide}, result, static_cast<Wide>(values.size())) : result;
  }

 private:
  static Wide nearest_in(DType dtype, double value) {
    return ir::widen<Wide>(ir::filled(dtype, {}, value)).front();
  }

  ir::Pointwise step_{Function::kAdd};
  Wide identity_ = 0;
  bool is_mean_;
};

}  // namespace swath::reference
