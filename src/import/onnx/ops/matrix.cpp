// Products of matrices, and Einsum, which is a chain of them.
#include <algorithm>
#include <array>
#include <string>

#include "import/onnx/operators.h"

namespace swath::import::onnx {
namespace {

Outputs matmul(Node& node) { return {node.input(0).matmul(node.input(1))}; }

Outputs gemm(Node& node) {
  const Operand a = transposed_if(node.integer("transA", 0) != 0, node.input(0));
  const Operand b = transposed_if(node.integer("transB", 0) != 0, node.input_with_rank(1, 2));
  const Operand product = a.matmul(b) * node.real("alpha", 1);
  const double beta = node.real("beta", 1);
  return {node.has_input(2) && beta != 0 ? product + node.input(2) * beta : product};
}

// An operand with a label for each axis. Those of an ellipsis are digits, counted from its end.
struct Term {
  Operand x;
  std::string labels;

  int axis_of(char label) const { return static_cast<int>(labels.find(label)); }
};

bool has(std::string_view labels, char label) { return labels.contains(label); }

bool is_ellipsis_label(char label) { return label >= '0' && label <= '9'; }

template <typename Predicate>
std::string those_of(std::string labels, const Predicate& keeps) {
  std::erase_if(labels, [&](char label) { return !keeps(label); });
  return labels;
}

// The labels that `text` stands for, if an ellipsis in it covers `ellipsis_rank` axes.
std::string read_labels(std::string text, int ellipsis_rank) {
  const std::size_t ellipsis = text.find("...");
  if (ellipsis != std::string::npos) text.erase(ellipsis, 3);
  for (const char label : text) {
    if ((label < 'a' || label > 'z') && (label < 'A' || label > 'Z')) {
      throw malformed("the equation has labels other than letters: \"{}\"", text);
    }
  }
  for (int i = 0; ellipsis != std::string::npos && i < ellipsis_rank; ++i) {
    text.insert(ellipsis, 1, static_cast<char>('0' + i));
  }
  return text;
}

// Sums over the axes that `labels` lacks, and puts the rest in its order.
Operand arrange(const Term& term, const std::string& labels) {
  Axes order;
  for (const char label : labels + those_of(term.labels, [&](char c) { return !has(labels, c); })) {
    order.push_back(term.axis_of(label));
  }
  const Axes summed = axis_range(static_cast<int>(labels.size()), term.x.rank());
  return term.x.transpose(order).reduce(ir::Reduce::Kind::kSum, summed).squeeze(summed);
}

// A label that stands twice takes a diagonal: every (size + 1)th element of the two axes as one.
Term without_repeats(const Term& term) {
  for (int second = 0; second < term.x.rank(); ++second) {
    const char label = term.labels[second];
    const int first = term.axis_of(label);
    if (first == second) continue;
    Axes order = axis_range(0, term.x.rank());
    std::erase_if(order, [&](int axis) { return axis == first || axis == second; });
    std::string labels;
    ir::Dims shape;
    for (const int axis : order) {
      labels += term.labels[axis];
      shape.push_back(term.x.size(axis));
    }
    const ir::Dim size = term.x.size(first);
    if (!size.is_number()) throw Deferred{};
    order.insert(order.end(), {first, second});
    shape.push_back(size * size);
    const Operand flat = term.x.transpose(order).reshape(shape);
    const Operand diagonal = flat.slice(flat.rank() - 1, {0, size, size.number() + 1});
    return without_repeats({diagonal, labels + label});
  }
  return term;
}

// One batched matrix product, summed over every label that is not `wanted`.
Term contract(const Term& a, const Term& b, const std::string& wanted) {
  const auto select = [&](const Term& own, const Term& other, bool is_shared, bool is_wanted) {
    return those_of(own.labels, [&](char label) {
      return has(other.labels, label) == is_shared && has(wanted, label) == is_wanted;
    });
  };
  const std::string batch = select(a, b, true, true);
  const std::string inner = select(a, b, true, false);
  const std::string rows = select(a, b, false, true);
  const std::string columns = select(b, a, false, true);
  const auto size_of_label = [&](char label) {
    const auto size_in = [&](const Term& term) {
      return has(term.labels, label) ? term.x.size(term.axis_of(label)) : 1;
    };
    return ir::broadcast(size_in(a), size_in(b));
  };
  const auto sizes_of = [&](const std::string& labels) {
    ir::Dims sizes;
    for (const char label : labels) sizes.push_back(size_of_label(label));
    return sizes;
  };
  const auto matrices = [&](const Term& term, const std::string& down, const std::string& across) {
    const std::string labels = batch + down + across;
    return arrange(term, labels)
        .broadcast(sizes_of(labels))
        .reshape({ir::product(sizes_of(batch)), ir::product(sizes_of(down)),
                  ir::product(sizes_of(across))});
  };
  const std::string labels = batch + rows + columns;
  const Operand product = matrices(a, rows, inner).matmul(matrices(b, inner, columns));
  return {product.reshape(sizes_of(labels)), labels};
}

std::vector<Term> read_terms(const std::string& text, const std::vector<Operand>& inputs) {
  expect_length("the equation", std::ranges::count(text, ',') + 1, inputs.size());
  std::vector<Term> terms;
  std::size_t begin = 0;
  for (const Operand& x : inputs) {
    const std::string part = text.substr(begin, text.find(',', begin) - begin);
    begin += part.size() + 1;
    const auto letters = static_cast<int>(read_labels(part, 0).size());
    terms.push_back({x, read_labels(part, x.rank() - letters)});
    expect_length(formatted("the term \"{}\"", part), terms.back().labels.size(), x.rank());
  }
  return terms;
}

std::string joined_labels(std::span<const Term> terms) {
  std::string labels;
  for (const Term& term : terms) labels += term.labels;
  return labels;
}

// With no text, the result has the ellipsis and then the letters that stand once, in their order.
std::string read_result(std::optional<std::string> text, std::string all) {
  const auto stands_once = [&](char label) { return std::ranges::count(all, label) == 1; };
  std::ranges::sort(all);
  const std::string digits = those_of(all, is_ellipsis_label);
  if (!text) text = "..." + those_of(all.substr(digits.size()), stands_once);
  std::string result = read_labels(*text, digits.empty() ? 0 : digits.back() - '0' + 1);
  for (const char label : result) {
    if (!has(all, label) || std::ranges::count(result, label) > 1) {
      throw malformed("the result \"{}\" repeats a label, or has one that no input has", *text);
    }
  }
  return result;
}

Outputs einsum(Node& node) {
  auto equation = node.required<std::string>("equation");
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::vector<Term> terms = read_terms(equation.substr(0, arrow), node.inputs());
  const std::string result = read_result(
      arrow == std::string::npos ? std::nullopt : std::optional(equation.substr(arrow + 2)),
      joined_labels(terms));

  Term product = without_repeats(terms.front());
  for (std::size_t i = 1; i < terms.size(); ++i) {
    const std::string wanted = result + joined_labels(std::span(terms).subspan(i + 1));
    product = contract(product, without_repeats(terms[i]), wanted);
  }
  return {arrange(product, result)};
}

constexpr auto kMatrixOperators = std::to_array<Operator>({
    {"Einsum", 12, einsum},
    {"Gemm", 7, gemm},
    {"MatMul", 1, matmul},
});

}  // namespace

Family matrix_operators() { return kMatrixOperators; }

}  // namespace swath::import::onnx
