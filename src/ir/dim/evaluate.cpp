// The value of a Dim, once its symbols have theirs.
#include <unordered_map>

#include "base/errors.h"
#include "ir/dim/terms.h"

namespace swath::ir {
namespace {

class Evaluation {
 public:
  explicit Evaluation(std::span<const int64_t> symbols) : symbols_(symbols) {}

  int64_t value_of(const Dim& dim) {
    int64_t sum = dim.number();
    for (const Term& term : Dim::Terms::of(dim)) {
      int64_t product = term.coefficient;
      for (const auto& factor : term.factors) {
        product = checked_multiply(product, value_of(*factor));
      }
      sum = checked_add(sum, product);
    }
    return sum;
  }

 private:
  int64_t value_of(const Atom& atom) {
    if (atom.kind == Atom::Kind::kSymbol) return look_up(atom);
    // Most atoms read only symbols, and are cheaper to work out than to remember.
    if (atom.depth == 1) return apply(atom);
    if (const auto found = known_.find(&atom); found != known_.end()) return found->second;
    const int64_t value = apply(atom);
    known_.emplace(&atom, value);
    return value;
  }

  int64_t look_up(const Atom& symbol) const {
    const auto index = static_cast<std::size_t>(symbol.symbol_index);
    if (index >= symbols_.size() || symbols_[index] < 0) {
      throw bad_argument("no input gives the size \"{}\" a value", symbol.symbol_name);
    }
    return symbols_[index];
  }

  int64_t apply(const Atom& atom) {
    Dim result = value_of(atom.operands.front());
    for (const Dim& operand : std::span(atom.operands).subspan(1)) {
      const Dim next = value_of(operand);
      if (atom.kind == Atom::Kind::kFloorDiv) result = floor_div(result, next);
      if (atom.kind == Atom::Kind::kMin) result = min(result, next);
      if (atom.kind == Atom::Kind::kMax) result = max(result, next);
      if (atom.kind == Atom::Kind::kBroadcast) result = broadcast(result, next);
    }
    return result.number();
  }

  std::span<const int64_t> symbols_;
  std::unordered_map<const Atom*, int64_t> known_;
};

}  // namespace

int64_t Dim::evaluate(std::span<const int64_t> symbols) const {
  return is_number() ? constant_ : Evaluation(symbols).value_of(*this);
}

}  // namespace swath::ir
