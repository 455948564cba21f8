#include "base/function.h"

#include <array>

namespace swath {

std::string_view name_of(Function function) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"abs",        "negate",       "floor",     "ceil",         "round",         "sqrt",
       "exp",        "log",          "erf",       "tanh",         "sigmoid",       "softplus",
       "clamp",      "leaky_relu",   "elu",       "hard_sigmoid", "hard_swish",    "affine",
       "threshold",  "softsign",     "silu",      "gelu",         "expm1",         "log1p",
       "sin",        "cos",          "tan",       "asin",         "acos",          "atan",
       "sinh",       "cosh",         "asinh",     "acosh",        "atanh",         "not",
       "add",        "subtract",     "multiply",  "divide",       "power",         "minimum",
       "maximum",    "prelu",        "remainder", "bit_and",      "bit_or",        "bit_xor",
       "shift_left", "shift_right",  "equal",     "less",         "less_or_equal", "and",
       "or",         "multiply_add", "select"});
  static_assert(kNames.size() == static_cast<std::size_t>(Function::kSelect) + 1);
  return kNames.at(static_cast<std::size_t>(function));
}

}  // namespace swath
