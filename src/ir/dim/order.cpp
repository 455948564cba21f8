// The order that makes sums and products canonical.
#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "ir/dim/terms.h"

namespace swath::ir {
namespace {

// One comparison. Hashes tell unequal atoms apart at once, and equal ones are walked only once.
class Comparison {
 public:
  std::strong_ordering operator()(const Dim& a, const Dim& b) {
    const auto order = lists(Dim::Terms::of(a), Dim::Terms::of(b));
    return std::is_neq(order) ? order : a.number() <=> b.number();
  }

  std::strong_ordering operator()(const Term& a, const Term& b) {
    const auto order = lists(a.factors, b.factors);
    return std::is_neq(order) ? order : a.coefficient <=> b.coefficient;
  }

  std::strong_ordering operator()(const std::shared_ptr<const Atom>& a,
                                  const std::shared_ptr<const Atom>& b) {
    if (a == b || equal_.contains({a.get(), b.get()})) return std::strong_ordering::equal;
    const auto key = [](const Atom& atom) {
      return std::tuple(atom.kind, atom.symbol_index, atom.hash);
    };
    if (key(*a) != key(*b)) return key(*a) <=> key(*b);
    const auto order = lists(a->operands, b->operands);
    if (std::is_eq(order)) equal_.emplace(a.get(), b.get());
    return order;
  }

  // The longer list comes first.
  template <typename List>
  std::strong_ordering lists(const List& a, const List& b) {
    auto order = b.size() <=> a.size();
    for (std::size_t i = 0; std::is_eq(order) && i < a.size(); ++i) order = (*this)(a[i], b[i]);
    return order;
  }

 private:
  std::set<std::pair<const Atom*, const Atom*>> equal_;
};

}  // namespace

std::strong_ordering compare(const Dim& a, const Dim& b) { return Comparison()(a, b); }

std::strong_ordering compare(const Monomial& a, const Monomial& b) {
  return Comparison().lists(a, b);
}

bool precedes(const std::shared_ptr<const Atom>& a, const std::shared_ptr<const Atom>& b) {
  return std::is_lt(Comparison()(a, b));
}

}  // namespace swath::ir
