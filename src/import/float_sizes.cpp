#include "import/float_sizes.h"

#include <cmath>
#include <numeric>

#include "base/element.h"
#include "base/errors.h"
#include "import/known_values.h"

namespace swath::import {
namespace {

// Real chains have about six steps. The bound keeps the stack and the time small on any other.
constexpr int kMaxSteps = 256;

// Factors with more bits than this are no longer exact on sizes of a few thousand.
constexpr int64_t kMaxFactorDenominator = 1 << 8;
constexpr double kMaxFactor = 1 << 24;

struct Fraction {
  ir::Dim numerator;
  int64_t denominator = 1;  // A power of two.

  ir::Dim floor() const { return floor_div(numerator, denominator); }
  ir::Dim ceil() const { return ceil_div(numerator, denominator); }
  ir::Dim truncated() const {
    if (denominator == 1) return numerator;
    return floor_div(max(numerator, 0), denominator) + ceil_div(min(numerator, 0), denominator);
  }
};

using Fractions = std::vector<Fraction>;

Fraction lowest_terms(int64_t numerator, int64_t denominator) {
  const int64_t common = std::gcd(numerator, denominator);
  return {numerator / common, denominator / common};
}

std::optional<Fraction> short_fraction(double number) {
  const double numerator = number * kMaxFactorDenominator;
  if (!(std::abs(number) <= kMaxFactor) || numerator != std::floor(numerator)) return std::nullopt;
  return lowest_terms(static_cast<int64_t>(numerator), kMaxFactorDenominator);
}

// Nothing unless the result is exact. `y` is not read by functions of one operand.
std::optional<Fraction> apply(Function function, const Fraction& x, const Fraction& y) {
  const int64_t both = checked_multiply(x.denominator, y.denominator);
  switch (function) {
    case Function::kFloor:
      return Fraction{x.floor()};
    case Function::kCeil:
      return Fraction{x.ceil()};
    case Function::kMultiply:
      return Fraction{x.numerator * y.numerator, both};
    case Function::kDivide: {
      if (!y.numerator.is_number()) return std::nullopt;
      const auto inverse = short_fraction(static_cast<double>(y.denominator) /
                                          static_cast<double>(y.numerator.number()));
      return inverse ? apply(Function::kMultiply, x, *inverse) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

// Follows a scalar or a vector back to sizes and constants.
class Tracer {
 public:
  explicit Tracer(ir::Builder& builder) : builder_(builder) {}

  std::optional<Fractions> trace(ir::Value value) {
    const ir::Node& node = builder_.graph()[value];
    if (++steps_ > kMaxSteps || node.type.rank() > 1) return std::nullopt;
    if (!is_float(node.type.dtype)) return trace_sizes(value);
    if (node.type.dtype == DType::kFloat16) return std::nullopt;
    if (const auto numbers = known_numbers({builder_, value})) return trace_numbers(*numbers);
    if (const auto* op = node.as<ir::Pointwise>()) return trace_function(op->function, node);
    if (node.as<ir::Cast>() || node.as<ir::Reshape>() || node.as<ir::Concat>()) {
      return trace_joined(node.inputs);
    }
    return std::nullopt;
  }

 private:
  std::optional<Fractions> trace_sizes(ir::Value value) const {
    const auto sizes = builder_.dims_in(value);
    if (!sizes) return std::nullopt;
    Fractions result;
    for (const ir::Dim& size : *sizes) result.push_back({size});
    return result;
  }

  static std::optional<Fractions> trace_numbers(const std::vector<double>& numbers) {
    Fractions result;
    for (const double number : numbers) {
      const auto fraction = short_fraction(number);
      if (!fraction) return std::nullopt;
      result.push_back(*fraction);
    }
    return result;
  }

  std::optional<Fractions> trace_joined(const std::vector<ir::Value>& parts) {
    Fractions result;
    for (const ir::Value part : parts) {
      const auto elements = trace(part);
      if (!elements) return std::nullopt;
      result.insert(result.end(), elements->begin(), elements->end());
    }
    return result;
  }

  std::optional<Fractions> trace_function(Function function, const ir::Node& node) {
    const auto x = trace(node.inputs.front());
    const auto y = node.inputs.size() == 1 ? x : trace(node.inputs.back());
    if (!x || !y || x->empty() || y->empty()) return std::nullopt;
    Fractions result;
    for (std::size_t i = 0; i < std::max(x->size(), y->size()); ++i) {
      const auto element = apply(function, (*x)[i % x->size()], (*y)[i % y->size()]);
      if (!element) return std::nullopt;
      result.push_back(*element);
    }
    return result;
  }

  ir::Builder& builder_;
  int steps_ = 0;
};

// A scale such as 0.7 is stored a little too low, and yet 10 * 0.7F rounds up to 7. One more
// quarter of its last place lifts only such products as float32 rounds up too.
Fraction as_rounded(float scale) {
  constexpr int kBitsWithQuarters = 26;
  int exponent = 0;
  const double quarters = std::ldexp(std::frexp(scale, &exponent), kBitsWithQuarters);
  return {static_cast<int64_t>(quarters) + 1, int64_t{1} << (kBitsWithQuarters - exponent)};
}

}  // namespace

ir::Dim scaled_size(const ir::Dim& size, float scale) {
  if (std::isnan(scale) || scale < 1 / kMaxFactor || scale > kMaxFactor) {
    throw malformed("the scale {} is out of range", scale);
  }
  const auto exact = short_fraction(scale);
  if (!exact && size.is_number()) {
    const float product = static_cast<float>(size.number()) * scale;
    if (product < kMaxFactor) return static_cast<int64_t>(product);
  }
  const Fraction factor = exact.value_or(as_rounded(scale));
  return floor_div(size * factor.numerator, factor.denominator);
}

std::optional<Operand> fold_float_sizes(const Operand& x, DType to) {
  if (!is_float(x.dtype()) || (to != DType::kInt32 && to != DType::kInt64)) return std::nullopt;
  const auto fractions = Tracer(x.builder()).trace(x.value());
  const auto shape = ir::numbers(x.shape());
  if (!fractions || !shape) return std::nullopt;
  ir::Dims sizes;
  for (const Fraction& fraction : *fractions) sizes.push_back(fraction.truncated());
  // Numbers need no such reasoning: the interpreter computes them as the model does.
  if (ir::numbers(sizes)) return std::nullopt;
  return Operand(x.builder(), x.builder().dim_tensor(to, *shape, std::move(sizes)));
}

}  // namespace swath::import
