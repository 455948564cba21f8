// min, max and broadcast: the functions of Dims that choose one of their operands.
//
// All three are associative, commutative and idempotent, so each is kept as a sorted set of
// operands, less those that another is sure to beat.
#include <algorithm>
#include <utility>

#include "ir/dim/terms.h"

namespace swath::ir {
namespace {

using Kind = Atom::Kind;

bool never_exceeds(const Dim& a, const Dim& b) {
  if (bounds_of(a).upper <= bounds_of(b).lower) return true;
  // A difference cancels shared terms. With a number it proves nothing more, and may overflow.
  return !a.is_number() && !b.is_number() && bounds_of(b - a).lower >= 0;
}

// Whether the choice comes out the same without `loser`.
bool beats(Kind kind, const Dim& winner, const Dim& loser) {
  if (kind == Kind::kMin) return never_exceeds(winner, loser);
  if (kind == Kind::kMax) return never_exceeds(loser, winner);
  if (winner == loser || loser == 1) return true;
  if (loser.is_number()) return false;
  return winner.is_number() ? winner != 1 : bounds_of(winner).lower > 1;
}

Bounds bounds_of_choice(Kind kind, const Dims& operands) {
  Bounds result = bounds_of(operands.front());
  for (const Dim& operand : operands) {
    const auto [lower, upper] = bounds_of(operand);
    result.lower =
        kind == Kind::kMax ? std::max(result.lower, lower) : std::min(result.lower, lower);
    result.upper =
        kind == Kind::kMin ? std::min(result.upper, upper) : std::max(result.upper, upper);
  }
  return result;
}

Dim choose(Kind kind, const Dim& a, const Dim& b) {
  Dims candidates;
  for (const Dim& operand : {a, b}) {
    const Atom* atom = sole_atom(operand);
    const Dims nested = atom && atom->kind == kind ? atom->operands : Dims{operand};
    candidates.insert(candidates.end(), nested.begin(), nested.end());
  }
  std::ranges::sort(candidates,
                    [](const Dim& x, const Dim& y) { return std::is_lt(compare(x, y)); });

  Dims kept;
  for (const Dim& next : candidates) {
    if (std::ranges::any_of(kept, [&](const Dim& x) { return beats(kind, x, next); })) continue;
    std::erase_if(kept, [&](const Dim& x) { return beats(kind, next, x); });
    kept.push_back(next);
  }
  if (kept.size() == 1) return kept.front();
  const Bounds bounds = bounds_of_choice(kind, kept);
  return to_dim(Atom{kind, std::move(kept), bounds});
}

}  // namespace

Dim min(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return std::min(a.number(), b.number());
  return choose(Kind::kMin, a, b);
}

Dim max(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return std::max(a.number(), b.number());
  return choose(Kind::kMax, a, b);
}

Dim broadcast(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return a == 1 ? b : a;
  return choose(Kind::kBroadcast, a, b);
}

}  // namespace swath::ir
