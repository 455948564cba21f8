// The size of an axis: a number, or an expression over the sizes of a graph's inputs.
//
// Expressions are kept canonical (sums of products, constants folded, nested divisions merged), so
// that == proves two sizes equal for every input. Unequal expressions may still take equal values:
// what cannot be proved is checked once the sizes are known.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/arithmetic.h"
#include "base/format.h"

namespace swath::ir {

// No symbol stands for more. The bound proves that a slice up to INT64_MAX takes a whole axis.
inline constexpr int64_t kMaxSymbol = int64_t{1} << 48;

class Dim {
 public:
  // Implicit, so that numbers mix with sizes. A number allocates nothing.
  Dim(int64_t number = 0) : constant_(number) {}  // NOLINT(google-explicit-constructor)

  // An unknown size of zero or more. `index` is its identity, and `name` only for display.
  static Dim symbol(int index, std::string name);

  bool is_number() const { return terms_ == nullptr; }

  // The value of a Dim that is a number.
  int64_t number() const { return constant_; }

  // The index of a Dim that is one bare symbol.
  std::optional<int> symbol_index() const;

  // The value when symbol i is `symbols[i]`.
  int64_t evaluate(std::span<const int64_t> symbols) const;

  std::string to_string() const;

  friend bool operator==(const Dim& a, const Dim& b) {
    return a.constant_ == b.constant_ && (a.terms_ == b.terms_ || equal_expressions(a, b));
  }

  // These throw an Error of kind kLimit where the result does not fit.
  friend Dim operator+(const Dim& a, const Dim& b) {
    if (a.is_number() && b.is_number()) return checked_add(a.constant_, b.constant_);
    return add_expressions(a, b);
  }
  friend Dim operator-(const Dim& a, const Dim& b) { return a + b * -1; }
  friend Dim operator*(const Dim& a, const Dim& b) {
    if (a.is_number() && b.is_number()) return checked_multiply(a.constant_, b.constant_);
    return multiply_expressions(a, b);
  }

  struct Terms;

 private:
  static bool equal_expressions(const Dim& a, const Dim& b);
  static Dim add_expressions(const Dim& a, const Dim& b);
  static Dim multiply_expressions(const Dim& a, const Dim& b);

  int64_t constant_;
  std::shared_ptr<const Terms> terms_;  // Added to the constant.
};

// The divisor may have either sign. Dividing by zero throws an Error of kind kMalformed.
Dim floor_div(const Dim& value, const Dim& divisor);
Dim ceil_div(const Dim& value, const Dim& divisor);

// Rounds towards zero, as the division of integer tensors does.
Dim truncating_div(const Dim& value, const Dim& divisor);

Dim min(const Dim& a, const Dim& b);
Dim max(const Dim& a, const Dim& b);

// The size that broadcasting gives: `b` where `a` is 1, and otherwise `a`. That the two can be
// broadcast together is assumed, and so their order does not matter.
Dim broadcast(const Dim& a, const Dim& b);

using Dims = std::vector<Dim>;

Dim product(std::span<const Dim> factors);

// The numbers in `dims`, unless one of them is not a number.
std::optional<std::vector<int64_t>> numbers(std::span<const Dim> dims);

using swath::ceil_div;
using swath::floor_div;

}  // namespace swath::ir

// A formatter derived from that of strings would put each size of a shape in quotes.
template <>
struct fmt::formatter<swath::ir::Dim> {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

  static auto format(const swath::ir::Dim& dim, fmt::format_context& context) {
    const std::string text = dim.to_string();
    return std::ranges::copy(text, context.out()).out;
  }
};
