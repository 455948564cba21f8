// Operations on single quantised elements. Those with several inputs broadcast as Pointwise does.

#pragma once

#include <array>

#include "base/function.h"
#include "ir/quantization.h"

namespace swath::ir {

// saturate(round(x / scale) + zero_point), with a true division in the type of x and the scale.
// The inputs are x, the scale, and the zero point, which has the result's type. NaN counts as zero.
struct Quantize {
  bool ties_away = false;  // From zero. Otherwise they go to even.

  bool operator==(const Quantize&) const = default;
};

// (x - zero_point) * scale, with the same order of inputs, in the type of the scale.
struct Dequantize {
  bool operator==(const Dequantize&) const = default;
};

// Any function from the bits of an int8 or a uint8 to those of another.
struct Lookup {
  using Table = std::array<std::uint8_t, kByteValues.size()>;

  DType to = DType::kUInt8;
  Table table{};

  // From int8 to uint8 or back, moving every value by kSignOffset.
  static Lookup flip_sign(DType to);

  bool operator==(const Lookup&) const = default;
};

// The sum, difference or product of two uint8 tensors, each less its zero point.
struct Combine {
  // How far a fixed-point sum shifts its terms up before it scales them.
  static constexpr int kHeadroom = 20;

  struct Term {
    int zero_point = 0;
    float factor = 1;       // For a sum under ONNX's rounding.
    FixedPoint multiplier;  // For any other sum.
    bool operator==(const Term&) const = default;
  };

  Function function = Function::kAdd;
  std::array<Term, 2> terms;
  // A product, and a fixed-point sum, are scaled by this. An ONNX sum is instead
  //   round_half_even(fma(x, x.factor, fma(y, y.factor, offset))) + result.zero_point
  // with all signs and any other zero points in the factors and the offset.
  Requantization result;
  float offset = 0;

  struct Port {
    float scale;
    int zero_point;
  };
  static Combine of(Function function, Rounding rounding, Port x, Port y, Port output);
  // The same sum as ONNX Runtime has it, which rounds after it has added the zero point.
  Combine rounding_last() const;

  bool is_float_sum() const {
    return function != Function::kMultiply && result.rounding == Rounding::kOnnx;
  }
  bool operator==(const Combine&) const = default;
};

}  // namespace swath::ir
