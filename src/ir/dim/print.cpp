// A Dim as text, such as "2*floor((height + 1)/2) - 1".
#include <algorithm>
#include <string>
#include <string_view>

#include "ir/dim/terms.h"

namespace swath::ir {
namespace {

// Past this many characters, the operands of each function give way to an ellipsis.
constexpr std::size_t kMaxLength = 200;

void print(const Dim& dim, std::string& text);

void print_grouped(const Dim& dim, std::string& text) {
  const bool needs_brackets = !dim.is_number() && !sole_atom(dim);
  if (needs_brackets) text += '(';
  print(dim, text);
  if (needs_brackets) text += ')';
}

void print_operands(const Atom& atom, std::string& text) {
  if (text.size() > kMaxLength) {
    text += "...";
  } else if (atom.kind == Atom::Kind::kFloorDiv) {
    print_grouped(atom.operands[0], text);
    text += '/';
    print_grouped(atom.operands[1], text);
  } else {
    for (const Dim& operand : atom.operands) {
      if (&operand != atom.operands.data()) text += ", ";
      print(operand, text);
    }
  }
}

void print(const Atom& atom, std::string& text) {
  if (atom.kind == Atom::Kind::kSymbol) {
    text += atom.symbol_name;
    return;
  }
  // Axes of one name have symbols of their own, but are one size to whoever named them.
  const auto is_named_like_first = [&](const Dim& operand) {
    const Atom* const symbol = sole_atom(operand);
    const Atom* const first = sole_atom(atom.operands[0]);
    return symbol && first && symbol->kind == Atom::Kind::kSymbol &&
           symbol->symbol_name == first->symbol_name;
  };
  if (atom.kind == Atom::Kind::kBroadcast &&
      std::ranges::all_of(atom.operands, is_named_like_first)) {
    return print(atom.operands[0], text);
  }
  constexpr std::string_view kNames[] = {"", "floor", "min", "max", "broadcast"};
  text += kNames[static_cast<int>(atom.kind)];
  text += '(';
  print_operands(atom, text);
  text += ')';
}

void print_magnitude(const Term& term, std::string& text) {
  const std::string digits = std::to_string(term.coefficient).substr(term.coefficient < 0 ? 1 : 0);
  bool is_first = digits == "1" && !term.factors.empty();
  if (!is_first) text += digits;
  for (const auto& factor : term.factors) {
    if (!is_first) text += '*';
    print(*factor, text);
    is_first = false;
  }
}

void print(const Dim& dim, std::string& text) {
  if (dim == 0) text += '0';
  bool is_first = true;
  for (const Term& term : all_terms(dim)) {
    if (term.coefficient < 0) text += is_first ? "-" : " - ";
    if (term.coefficient > 0 && !is_first) text += " + ";
    print_magnitude(term, text);
    is_first = false;
  }
}

}  // namespace

std::string Dim::to_string() const {
  std::string text;
  print(*this, text);
  return text;
}

}  // namespace swath::ir
