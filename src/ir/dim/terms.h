// The inside of a Dim: a polynomial with integer coefficients, over atoms.
//
// An atom is what a polynomial cannot express: a symbol, or a function of other Dims. Atoms are
// shared, so an expression may be exponentially larger as a tree than it is in memory, and nothing
// may walk it as one.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/dim.h"

namespace swath::ir {

// The least and greatest values that an expression may take.
struct Bounds {
  int64_t lower = INT64_MIN;
  int64_t upper = INT64_MAX;
};

struct Atom {
  enum class Kind : std::uint8_t { kSymbol, kFloorDiv, kMin, kMax, kBroadcast };

  Kind kind = Kind::kSymbol;
  Dims operands;  // The value and divisor of kFloorDiv. The others' are sorted and distinct.
  Bounds bounds;
  int symbol_index = 0;
  std::string symbol_name;

  // Filled in by `to_dim`.
  std::uint64_t hash = 0;
  int depth = 0;
};

// A product of atoms, sorted.
using Monomial = std::vector<std::shared_ptr<const Atom>>;

struct Term {
  int64_t coefficient = 1;
  Monomial factors;
};

struct Dim::Terms {
  // The canonical form of the sum of `terms`, which may come in any order.
  static Dim sum(std::vector<Term> terms);

  // The terms of `dim` apart from its constant: sorted, distinct, and none of them zero.
  static std::span<const Term> of(const Dim& dim) {
    return dim.terms_ ? dim.terms_->list : std::span<const Term>();
  }

  std::vector<Term> list;
};

// The same, followed by the constant as a term with no factors unless it is zero.
std::vector<Term> all_terms(const Dim& dim);

Dim to_dim(Term term);
Dim to_dim(Atom atom);

// Null unless the term, or the Dim, is one atom and nothing else.
const Atom* sole_atom(const Term& term);
const Atom* sole_atom(const Dim& dim);

Bounds bounds_of(const Dim& dim);

// Total orders that are the same in every process. Monomials of higher degree come first, and
// multiplying two by a third keeps their order, as long division needs.
std::strong_ordering compare(const Dim& a, const Dim& b);
std::strong_ordering compare(const Monomial& a, const Monomial& b);
bool precedes(const std::shared_ptr<const Atom>& a, const std::shared_ptr<const Atom>& b);

}  // namespace swath::ir
