// Symbols, sums and products. The other functions of Dims are in dim/.
#include "ir/dim.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "ir/dim/terms.h"

namespace swath::ir {

Dim Dim::symbol(int index, std::string name) {
  return to_dim(
      Atom{.bounds = {0, kMaxSymbol}, .symbol_index = index, .symbol_name = std::move(name)});
}

std::optional<int> Dim::symbol_index() const {
  const Atom* atom = sole_atom(*this);
  if (!atom || atom->kind != Atom::Kind::kSymbol) return std::nullopt;
  return atom->symbol_index;
}

bool Dim::equal_expressions(const Dim& a, const Dim& b) { return std::is_eq(compare(a, b)); }

Dim Dim::add_expressions(const Dim& a, const Dim& b) {
  std::vector<Term> terms = all_terms(a);
  std::ranges::move(all_terms(b), std::back_inserter(terms));
  return Terms::sum(std::move(terms));
}

Dim Dim::multiply_expressions(const Dim& a, const Dim& b) {
  const std::vector<Term> right_terms = all_terms(b);
  std::vector<Term> terms;
  for (const Term& left : all_terms(a)) {
    for (const Term& right : right_terms) {
      Term term{checked_multiply(left.coefficient, right.coefficient), {}};
      std::ranges::merge(left.factors, right.factors, std::back_inserter(term.factors), precedes);
      terms.push_back(std::move(term));
    }
  }
  return Terms::sum(std::move(terms));
}

Dim product(std::span<const Dim> factors) {
  Dim result = 1;
  for (const Dim& factor : factors) result = result * factor;
  return result;
}

std::optional<std::vector<int64_t>> numbers(std::span<const Dim> dims) {
  if (!std::ranges::all_of(dims, &Dim::is_number)) return std::nullopt;
  std::vector<int64_t> result(dims.size());
  std::ranges::transform(dims, result.begin(), &Dim::number);
  return result;
}

}  // namespace swath::ir
