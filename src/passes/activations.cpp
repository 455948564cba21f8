// Finds the activations that exporters spell out in several operations, and drops what they add
// for no effect.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "passes/patterns.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

using ir::Pointwise;

// Files hold 1/6 and sqrt(2) rounded to float32, sometimes by way of seven decimal digits.
bool is_about(double number, double wanted) { return std::abs(number / wanted - 1) < 1e-6; }

// coefficient * factors[0] * factors[1] * ...
struct Product {
  double coefficient = 1;
  std::vector<Value> factors;
};

// Three factors take two operations, however they are grouped.
constexpr int kProductDepth = 2;

void gather_factors(const Rewriter& graph, Value value, int depth, Product& product) {
  const auto gather = [&](Value factor) {
    if (depth > 1 && graph.sole_producer<Pointwise>(factor)) {
      gather_factors(graph, factor, depth - 1, product);
    } else {
      product.factors.push_back(factor);
    }
  };
  if (const auto scaled = match_with_number(graph, value, Function::kMultiply)) {
    product.coefficient *= scaled->number;
    gather(scaled->x);
  } else if (const auto divided = match_with_number(graph, value, Function::kDivide)) {
    product.coefficient /= divided->number;
    gather(divided->x);
  } else if (const auto multiply = match_function(graph, value, Function::kMultiply)) {
    std::ranges::for_each(multiply->inputs, gather);
  } else {
    product.factors.push_back(value);
  }
}

Product as_product(const Rewriter& graph, Value value) {
  Product product;
  gather_factors(graph, value, kProductDepth, product);
  return product;
}

// x * gate(x) = height * activation(x)
struct Gate {
  Pointwise activation;
  double height = 1;
};

// clamp(x + a, 0, h) = h * hard_sigmoid(x), with alpha = 1 / h and beta = a / h.
std::optional<Gate> match_ramp(const Rewriter& graph, const Match<Pointwise>& clamp, Value x) {
  const double height = clamp.op.beta;
  if (clamp.op.alpha != 0 || height <= 0 || !std::isfinite(height)) return std::nullopt;
  const auto shifted = match_with_number(graph, clamp.inputs[0], Function::kAdd);
  if (!shifted || shifted->x != x) return std::nullopt;
  return Gate{{Function::kHardSwish, 1 / height, shifted->number / height}, height};
}

// erf(x / sqrt(2)) + 1
std::optional<Gate> match_normal_distribution(const Rewriter& graph, Value gate, Value x) {
  const auto shifted = match_with_number(graph, gate, Function::kAdd);
  if (!shifted || shifted->number != 1) return std::nullopt;
  const auto erf = match_function(graph, shifted->x, Function::kErf);
  if (!erf) return std::nullopt;
  const Product argument = as_product(graph, erf->inputs[0]);
  if (argument.factors != std::vector{x}) return std::nullopt;
  if (!is_about(argument.coefficient, 1 / std::numbers::sqrt2)) return std::nullopt;
  return Gate{{Function::kGelu}, 2};
}

std::optional<Gate> match_gate(const Rewriter& graph, Value gate, Value x) {
  const auto last = graph.sole_producer<Pointwise>(gate);
  if (!last) return std::nullopt;
  const auto [function, alpha, beta] = last->op;
  if (function == Function::kClamp) return match_ramp(graph, *last, x);
  if (function == Function::kAdd) return match_normal_distribution(graph, gate, x);
  if (last->inputs[0] != x) return std::nullopt;
  if (function == Function::kSigmoid) return Gate{{Function::kSilu}};
  if (function == Function::kHardSigmoid) return Gate{{Function::kHardSwish, alpha, beta}};
  return std::nullopt;
}

}  // namespace

// x * 1  ->  x, and x + 0  ->  x
std::optional<Value> drop_neutral_operand(Rewriter& graph, Value value) {
  const auto product = match_with_number(graph, value, Function::kMultiply);
  if (product && product->number == 1) return product->x;
  const auto sum = match_with_number(graph, value, Function::kAdd);
  if (sum && sum->number == 0) return sum->x;
  return std::nullopt;
}

// pow(x, 2)  ->  x * x
std::optional<Value> square_by_multiplying(Rewriter& graph, Value value) {
  const auto power = match_with_number(graph, value, Function::kPower);
  if (!power || power->number != 2) return std::nullopt;
  return graph.apply(Function::kMultiply, power->x, power->x);
}

// clamp(clamp(x, a, b), c, d)  ->  clamp(x, max(a, c), min(max(b, c), d)), even if a > b or c > d.
std::optional<Value> merge_clamps(Rewriter& graph, Value value) {
  const auto outer = match_function(graph, value, Function::kClamp);
  if (!outer) return std::nullopt;
  const auto inner = graph.sole_producer<Pointwise>(outer->inputs[0]);
  if (!inner || inner->op.function != Function::kClamp) return std::nullopt;
  const double low = std::max(inner->op.alpha, outer->op.alpha);
  const double high = std::min(std::max(inner->op.beta, outer->op.alpha), outer->op.beta);
  return graph.add(Pointwise{Function::kClamp, low, high}, inner->inputs);
}

// prelu(x, a)  ->  leaky_relu(x), for one slope a.
std::optional<Value> recognize_leaky_relu(Rewriter& graph, Value value) {
  const auto prelu = match_with_number(graph, value, Function::kPrelu);
  if (!prelu) return std::nullopt;
  return graph.add(Pointwise{Function::kLeakyRelu, prelu->number}, {prelu->x});
}

// x * sigmoid(x)                    ->  silu(x)
// x * hard_sigmoid(x)               ->  hard_swish(x)
// x * clamp(x + 3, 0, 6) / 6        ->  hard_swish(x)
// x * (erf(x / sqrt(2)) + 1) * 0.5  ->  gelu(x)
// The factors may come in any order and grouping.
std::optional<Value> recognize_self_gating(Rewriter& graph, Value value) {
  const auto [coefficient, factors] = as_product(graph, value);
  if (factors.size() != 2) return std::nullopt;
  // A gate reads x, and so comes after it.
  const auto [x, gate_value] = std::minmax(factors[0], factors[1]);
  const auto gate = match_gate(graph, gate_value, x);
  if (!gate || !is_about(coefficient * gate->height, 1)) return std::nullopt;
  return graph.add(gate->activation, {x});
}

}  // namespace swath::passes
