// Division of Dims. Its rules bring the many ways to write one strided size to a single form.
#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "ir/dim/terms.h"

namespace swath::ir {
namespace {

// Larger divisors, such as a slice's step of INT64_MAX, are left alone: the rules would overflow.
constexpr int64_t kMaxSimplifiedDivisor = int64_t{1} << 31;

// The greatest common divisor of the coefficients and `seed`.
int64_t common_factor(std::span<const Term> terms, int64_t seed) {
  for (const Term& term : terms) {
    // std::gcd is undefined for the one number that cannot be negated.
    seed = std::gcd(seed, checked_multiply(term.coefficient, -1));
  }
  return seed;
}

Dim divide_coefficients(std::vector<Term> terms, int64_t divisor) {
  for (Term& term : terms) term.coefficient = floor_div(term.coefficient, divisor);
  return Dim::Terms::sum(std::move(terms));
}

Dim division_atom(const Dim& value, const Dim& divisor) {
  const Bounds range = bounds_of(value);
  Bounds bounds;
  if (divisor.is_number()) {
    bounds = {floor_div(range.lower, divisor.number()), floor_div(range.upper, divisor.number())};
  } else if (range.lower >= 0 && bounds_of(divisor).lower >= 0) {
    bounds = {0, range.upper};
  }
  return to_dim(Atom{Atom::Kind::kFloorDiv, {value, divisor}, bounds});
}

// (a / inner + rest) / divisor  ->  (a + inner * rest) / (inner * divisor)
std::optional<Dim> merge_nested(const Dim& value, int64_t divisor) {
  for (const Term& term : Dim::Terms::of(value)) {
    const Atom* atom = sole_atom(term);
    if (!atom || atom->kind != Atom::Kind::kFloorDiv) continue;
    const Dim& inner = atom->operands[1];
    if (!inner.is_number() || inner.number() > kMaxSimplifiedDivisor / divisor) continue;
    return floor_div(atom->operands[0] + inner * (value - to_dim(term)), inner * divisor);
  }
  return std::nullopt;
}

// (divisor * whole + rest) / divisor  ->  whole + rest / divisor, in lowest terms.
Dim divide_by_positive(const Dim& value, int64_t divisor) {
  if (value.is_number()) return floor_div(value.number(), divisor);
  const int64_t common = common_factor(Dim::Terms::of(value), divisor);
  if (common > 1) {
    return divide_by_positive(divide_coefficients(all_terms(value), common), divisor / common);
  }
  if (divisor > kMaxSimplifiedDivisor) return division_atom(value, divisor);
  std::vector<Term> multiples = all_terms(value);
  std::erase_if(multiples, [&](const Term& term) {
    return !term.factors.empty() && term.coefficient % divisor != 0;
  });
  const Dim whole = divide_coefficients(std::move(multiples), divisor);
  if (whole != 0) return whole + divide_by_positive(value - whole * divisor, divisor);
  if (auto merged = merge_nested(value, divisor)) return *std::move(merged);
  return division_atom(value, divisor);
}

// The quotient of long division, unless it leaves a remainder.
std::optional<Dim> divide_exactly(Dim value, const Dim& divisor) {
  const Term& leading = Dim::Terms::of(divisor).front();
  Dim quotient;
  while (!value.is_number()) {
    const Term& next = Dim::Terms::of(value).front();
    if (!std::ranges::includes(next.factors, leading.factors, precedes)) return std::nullopt;
    Term part{floor_div(Dim(next.coefficient), leading.coefficient).number(), {}};
    if (checked_multiply(part.coefficient, leading.coefficient) != next.coefficient) {
      return std::nullopt;
    }
    std::ranges::set_difference(next.factors, leading.factors, std::back_inserter(part.factors),
                                precedes);
    const Dim step = to_dim(std::move(part));
    quotient = quotient + step;
    value = value - step * divisor;
  }
  return value == 0 ? std::optional(quotient) : std::nullopt;
}

// (quotient * polynomial) / (common * polynomial)  ->  quotient / common
Dim divide_by_expression(const Dim& value, const Dim& divisor) {
  const std::vector<Term> terms = all_terms(divisor);
  const int64_t common = common_factor(terms, 0);
  const std::optional<Dim> quotient = divide_exactly(value, divide_coefficients(terms, common));
  return quotient ? divide_by_positive(*quotient, common) : division_atom(value, divisor);
}

}  // namespace

Dim floor_div(const Dim& value, const Dim& divisor) {
  if (!divisor.is_number()) return divide_by_expression(value, divisor);
  if (divisor.number() == 0) throw malformed("the size {} is divided by zero", value);
  if (divisor.number() < 0) return floor_div(0 - value, 0 - divisor);
  return divide_by_positive(value, divisor.number());
}

Dim ceil_div(const Dim& value, const Dim& divisor) {
  // This is the form that a window's output size takes.
  if (divisor.is_number() && divisor.number() > 0) return floor_div(value - 1, divisor) + 1;
  return 0 - floor_div(value, 0 - divisor);
}

Dim truncating_div(const Dim& value, const Dim& divisor) {
  Dim floor = floor_div(value, divisor);
  const Dim ceiling = ceil_div(value, divisor);
  return floor == ceiling ? floor : max(floor, min(ceiling, 0));
}

}  // namespace swath::ir
