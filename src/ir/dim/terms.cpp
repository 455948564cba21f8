// Builds polynomials in their canonical form, and bounds their values.
#include "ir/dim/terms.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"

namespace swath::ir {
namespace {

// Far past any real network. They keep a damaged file from exhausting memory or the stack.
constexpr std::size_t kMaxTerms = 256;
constexpr std::size_t kMaxDegree = 32;
constexpr int kMaxDepth = 512;

Error too_complex() { return past_limit("a size depends on the inputs in too complex a way"); }

std::uint64_t mix(std::uint64_t hash, std::integral auto value) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  hash = (hash + static_cast<std::uint64_t>(value) + 1) * kGoldenRatio;
  return hash ^ (hash >> 32);
}

void summarize_operands(Atom& atom) {
  atom.hash = mix(static_cast<std::uint64_t>(atom.kind), atom.symbol_index);
  for (const Dim& operand : atom.operands) {
    atom.hash = mix(atom.hash, operand.number());
    for (const Term& term : Dim::Terms::of(operand)) {
      atom.hash = mix(atom.hash, term.coefficient);
      for (const auto& factor : term.factors) {
        atom.hash = mix(atom.hash, factor->hash);
        atom.depth = std::max(atom.depth, factor->depth + 1);
      }
    }
  }
}

// Values past int64 need no bound, since evaluating them throws.
int64_t saturate(__int128 value) {
  return static_cast<int64_t>(std::clamp<__int128>(value, INT64_MIN, INT64_MAX));
}

Bounds multiply(Bounds a, Bounds b) {
  const __int128 lower = a.lower;
  const __int128 upper = a.upper;
  const auto [least, greatest] =
      std::minmax({lower * b.lower, lower * b.upper, upper * b.lower, upper * b.upper});
  return {saturate(least), saturate(greatest)};
}

}  // namespace

Dim Dim::Terms::sum(std::vector<Term> terms) {
  std::ranges::sort(terms, [](const Term& a, const Term& b) {
    return std::is_lt(compare(a.factors, b.factors));
  });
  Dim result;
  std::vector<Term> merged;
  for (Term& term : terms) {
    if (term.factors.size() > kMaxDegree) throw too_complex();
    if (term.factors.empty()) {
      result.constant_ = checked_add(result.constant_, term.coefficient);
    } else if (!merged.empty() && std::is_eq(compare(merged.back().factors, term.factors))) {
      merged.back().coefficient = checked_add(merged.back().coefficient, term.coefficient);
    } else {
      merged.push_back(std::move(term));
    }
  }
  std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
  if (merged.size() > kMaxTerms) throw too_complex();
  if (!merged.empty()) result.terms_ = std::make_shared<const Terms>(Terms{std::move(merged)});
  return result;
}

std::vector<Term> all_terms(const Dim& dim) {
  const std::span<const Term> variable = Dim::Terms::of(dim);
  std::vector<Term> terms(variable.begin(), variable.end());
  if (dim.number() != 0) terms.push_back({dim.number(), {}});
  return terms;
}

Dim to_dim(Term term) { return Dim::Terms::sum({std::move(term)}); }

Dim to_dim(Atom atom) {
  if (atom.bounds.lower == atom.bounds.upper) return atom.bounds.lower;
  summarize_operands(atom);
  if (atom.depth > kMaxDepth) throw too_complex();
  return to_dim(Term{1, {std::make_shared<const Atom>(std::move(atom))}});
}

const Atom* sole_atom(const Term& term) {
  return term.coefficient == 1 && term.factors.size() == 1 ? term.factors[0].get() : nullptr;
}

const Atom* sole_atom(const Dim& dim) {
  const std::span<const Term> terms = Dim::Terms::of(dim);
  return dim.number() == 0 && terms.size() == 1 ? sole_atom(terms[0]) : nullptr;
}

Bounds bounds_of(const Dim& dim) {
  __int128 lower = dim.number();
  __int128 upper = dim.number();
  for (const Term& term : Dim::Terms::of(dim)) {
    Bounds bounds{term.coefficient, term.coefficient};
    for (const auto& factor : term.factors) bounds = multiply(bounds, factor->bounds);
    lower += bounds.lower;
    upper += bounds.upper;
  }
  return {saturate(lower), saturate(upper)};
}

}  // namespace swath::ir
