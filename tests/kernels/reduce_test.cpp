#include <algorithm>
#include <cmath>

#include "kernels/problem.h"

namespace swath::kernels {
namespace {

using Kind = ReduceArgs::Kind;
using Line = std::vector<double>;

constexpr float kEpsilon = 1e-5F;

// What exp, log or a square root may add, with the few operations around it.
constexpr double kFunctionRoundings = 8;

Estimate sum_of(const Line& line, double divisor) {
  Sum sum;
  for (const double x : line) sum.add(x / divisor);
  return sum.estimate();
}

double fold(const Line& line, double result, double (*combine)(double, double)) {
  for (const double x : line) result = combine(result, x);
  return result;
}

std::vector<Estimate> softmax(const Line& line, bool as_log) {
  const double shift = fold(line, -kInfinity, maximum);
  double total = 0;
  for (const double x : line) total += std::exp(x - shift);
  std::vector<Estimate> result;
  for (const double x : line) {
    // An exponent's absolute error is the exponential's relative one.
    const double exponent = x - shift - std::log(total);
    const double own = std::isfinite(exponent) ? -2 * exponent : 0;
    const double error = (std::ssize(line) + own + 2 * kFunctionRoundings) * kRounding;
    const double share = std::exp(exponent);
    result.push_back(as_log ? Estimate{exponent, error}
                            : Estimate{share, share * error + std::numeric_limits<float>::min()});
  }
  return result;
}

// The tolerance is relative to the spread, however far the mean is from zero.
std::vector<Estimate> normalize(const Line& line) {
  const auto count = static_cast<double>(line.size());
  const double mean = sum_of(line, count).value;
  double variance = 0;
  for (const double x : line) variance += (x - mean) * (x - mean) / count;
  std::vector<Estimate> result;
  for (const double x : line) {
    const double y = (x - mean) / std::sqrt(variance + kEpsilon);
    result.push_back({y, (count + kFunctionRoundings) * kRounding * (1 + std::abs(y))});
  }
  return result;
}

std::vector<Estimate> reduced(Kind kind, const Line& line) {
  const auto count = static_cast<double>(line.size());
  const double product = fold(line, 1, [](double a, double b) { return a * b; });
  // clang-format off
  switch (kind) {
    case Kind::kSum:        return {sum_of(line, 1)};
    case Kind::kMean:       return {sum_of(line, count)};
    case Kind::kProduct:    return {{product, std::abs(product) * count * kRounding}};
    case Kind::kMin:        return {{fold(line, kInfinity, minimum)}};
    case Kind::kMax:        return {{fold(line, -kInfinity, maximum)}};
    case Kind::kSoftmax:    return softmax(line, false);
    case Kind::kLogSoftmax: return softmax(line, true);
    case Kind::kNormalize:  return normalize(line);
  }
  // clang-format on
  return {};
}

ReduceArgs::Strides random_strides(Problem& problem, int64_t lines, int64_t runs, int64_t length) {
  if (length == 1 || problem.chance(0.5)) {
    const int64_t line = length == 1 ? 1 : problem.stride_for(length);
    return {.line = line, .run = problem.stride_for(lines * line)};
  }
  const int64_t run = problem.stride_for(length);
  return {.line = problem.stride_for(runs * run), .run = run};
}

// A few of these are long enough to be folded in several blocks.
ReduceArgs random_sizes(const Kernels& kernels, Problem& problem) {
  const bool is_long = problem.chance(0.1);
  if (problem.chance(0.5)) {
    return {.lines = problem.between(1, 2 * kernels.lanes + 1),
            .runs = problem.between(1, is_long ? 600 : 12),
            .length = 1};
  }
  return {.lines = problem.between(1, 3),
          .runs = problem.between(1, 3),
          .length = problem.between(2, (is_long ? 600 : 6) * kernels.lanes)};
}

void check(Kind kind, float low, float high) {
  for_each_problem(80, [&](const Kernels& kernels, Problem& problem) {
    ReduceArgs args = random_sizes(kernels, problem);
    args.kind = kind;
    args.epsilon = kEpsilon;
    const auto offset = [&](ReduceArgs::Strides strides, int64_t line, int64_t i) {
      return line * strides.line + i / args.length * strides.run + i % args.length;
    };
    const int64_t count = args.runs * args.length;
    const int64_t outputs = kind >= Kind::kSoftmax ? count : 1;
    args.input_strides = random_strides(problem, args.lines, args.runs, args.length);
    args.output_strides = random_strides(problem, args.lines, args.runs, args.length);
    args.input =
        problem.values(offset(args.input_strides, args.lines - 1, count - 1) + 1, low, high).data();
    const auto output =
        problem.finite(offset(args.output_strides, args.lines - 1, outputs - 1) + 1);
    args.output = output.data();

    std::vector<Estimate> expected = unchanged(output);
    for (int64_t line = 0; line < args.lines; ++line) {
      Line values(count);
      for (int64_t i = 0; i < count; ++i)
        values[i] = args.input[offset(args.input_strides, line, i)];
      const std::vector<Estimate> results = reduced(kind, values);
      for (int64_t i = 0; i < outputs; ++i)
        expected[offset(args.output_strides, line, i)] = results[i];
    }
    kernels.reduce(args);
    EXPECT_TRUE(matches(output, expected));
  });
}

TEST(Reduce, Sums) { check(Kind::kSum, -1, 1); }
TEST(Reduce, Averages) { check(Kind::kMean, -1, 3); }
TEST(Reduce, Multiplies) { check(Kind::kProduct, -1.05F, -0.95F); }
TEST(Reduce, FindsTheLeastOfPositiveNumbers) { check(Kind::kMin, 1, 2); }
TEST(Reduce, FindsTheLargestOfNegativeNumbers) { check(Kind::kMax, -2, -1); }
TEST(Reduce, TakesASoftmax) { check(Kind::kSoftmax, -3, 3); }
TEST(Reduce, TakesASoftmaxPastTheRangeOfExp) { check(Kind::kSoftmax, 100, 300); }
TEST(Reduce, TakesALogSoftmax) { check(Kind::kLogSoftmax, -3, 3); }
TEST(Reduce, TakesALogSoftmaxPastTheRangeOfExp) { check(Kind::kLogSoftmax, -400, -200); }
TEST(Reduce, Normalizes) { check(Kind::kNormalize, -1, 1); }
TEST(Reduce, NormalizesAroundAMeanFarAboveTheSpread) { check(Kind::kNormalize, 9999, 10001); }

}  // namespace
}  // namespace swath::kernels
