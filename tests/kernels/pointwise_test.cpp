#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "kernels/problem.h"

namespace swath::kernels {
namespace {

constexpr float kAlpha = 0.2F;
constexpr float kBeta = 0.5F;

// Anything smaller is flushed to zero.
constexpr double kTiny = std::numeric_limits<float>::min();

// An elementary function may be off by four units in the last place.
constexpr double kElementary = 8;

Estimate within(double roundings, double value, double absolute = 0) {
  return {value, roundings * kRounding * std::abs(value) + absolute + kTiny};
}

Estimate times(double factor, Estimate estimate) {
  const double error = estimate.tolerance * std::abs(factor);
  return within(1, factor * estimate.value, std::isfinite(error) ? error : 0);
}

// Below zero, |x| magnifies the error of x * log2(e): a quarter of a rounding in the constant, and
// one in the product on a target with no fused multiply-add.
Estimate sigmoid(double x) {
  if (x < -100) return {0};
  return within(kElementary + 1.25 * std::max(-x, 0.0), 1 / (1 + std::exp(-x)));
}

Estimate hard_sigmoid(double x) {
  const double line = kAlpha * x + kBeta;
  return {clamped(line, 0, 1), std::abs(line) < 2 ? (std::abs(kAlpha * x) + 1) * kRounding : 0};
}

// The fit has an absolute error of 2e-7, and none is left far out.
Estimate normal_mass(double x) {
  return within(2, std::erfc(-x / std::numbers::sqrt2) / 2, std::abs(x) < 14 ? 2e-7 : 0);
}

Estimate gelu(double x) { return x < -14 ? Estimate{x * 0} : times(x, normal_mass(x)); }

// The product is rounded to a float of its own.
Estimate multiply_add(double x, double y, double z) {
  const double product = static_cast<float>(x * y);
  return {product + z, kTiny};
}

Estimate definition(Function function, double x, double y, double z) {
  using enum Function;
  // clang-format off
  switch (function) {
    case kAbs:         return {std::abs(x)};
    case kNegate:      return {-x};
    case kFloor:       return {std::floor(x)};
    case kCeil:        return {std::ceil(x)};
    case kRound:       return {std::nearbyint(x)};
    case kSqrt:        return {std::sqrt(x)};
    case kExp:         return within(kElementary, std::exp(x));
    case kLog:         return within(kElementary, std::log(x));
    case kErf:         return within(kElementary, std::erf(x));
    case kTanh:        return within(kElementary, std::tanh(x));
    case kSigmoid:     return sigmoid(x);
    case kSoftplus:    return within(kElementary, std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))), kTiny);
    case kClamp:       return {clamped(x, kAlpha, kBeta)};
    case kLeakyRelu:   return {x < 0 ? kAlpha * x : x};
    case kElu:         return x < 0 ? within(kElementary, kAlpha * std::expm1(x)) : Estimate{x};
    case kHardSigmoid: return hard_sigmoid(x);
    case kHardSwish:   return times(x, hard_sigmoid(x));
    case kAffine:      return {kAlpha * x + kBeta, 2 * kRounding * (std::abs(kAlpha * x) + std::abs(kBeta))};
    case kThreshold:   return {x <= kAlpha ? 0 : x};
    case kSoftsign:    return within(kElementary, x / (1 + std::abs(x)));
    case kSilu:        return times(x, sigmoid(x));
    case kGelu:        return gelu(x);
    case kAdd:         return {x + y};
    case kSubtract:    return {x - y};
    case kMultiply:    return {x * y};
    case kDivide:      return {x / y};
    case kMinimum:     return {minimum(x, y)};
    case kMaximum:     return {maximum(x, y)};
    case kPrelu:       return {x < 0 ? y * x : x};
    case kMultiplyAdd: return multiply_add(x, y, z);
    default:           throw std::logic_error("a function with a kernel has no definition");
  }
  // clang-format on
}

// Special values, ties, a fine grid where activations bend, and even steps through all floats.
std::vector<float> whole_range() {
  constexpr float kMax = std::numeric_limits<float>::max();
  std::vector<float> values;
  for (const float value :
       {0.0F, 0x1p-126F, 1.0F, 88.72F, 88.73F, 0x1p23F - 0.5F, kMax, kInfinity, kNan}) {
    values.insert(values.end(), {value, -value});
  }
  for (int step = -4096; step <= 4096; ++step) values.push_back(static_cast<float>(step) / 512);
  for (int step = -1100; step <= 1100; ++step) values.push_back(static_cast<float>(step) / 10);
  for (std::uint64_t bits = 0; bits >> 32 == 0; bits += 131'071) {
    const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (std::isnormal(value)) values.push_back(value);
  }
  return values;
}

std::vector<Function> functions_with_kernels() {
  std::vector<Function> functions;
  for (int code = 0; code <= static_cast<int>(Function::kSelect); ++code) {
    if (has_kernel(static_cast<Function>(code))) functions.push_back(static_cast<Function>(code));
  }
  return functions;
}

class Pointwise : public ::testing::TestWithParam<Function> {};

TEST_P(Pointwise, IsAccurateOverTheWholeRangeOfFloats) {
  static const std::vector<float> kValues = whole_range();
  for_each_problem(1, [](const Kernels& kernels, Problem& problem) {
    const int64_t count = std::ssize(kValues);
    const std::span<float> x = problem.copy_of(kValues);
    const std::span<float> y = problem.copy_of(kValues);
    const std::span<float> output = problem.buffer<float>(count);
    for (int64_t i = 0; i < count; ++i) y[i] = kValues[i * i % count];
    kernels.pointwise({.function = GetParam(),
                       .alpha = kAlpha,
                       .beta = kBeta,
                       .rows = 1,
                       .columns = count,
                       .x = {x.data()},
                       .y = {y.data()},
                       .z = {x.data()},
                       .output = output.data()});
    for (int64_t i = 0; i < count; ++i) {
      const Estimate expected = definition(GetParam(), x[i], y[i], x[i]);
      if (expected.admits(output[i])) continue;
      FAIL() << "x = " << x[i] << ", y = " << y[i] << ": "
             << matches({&output[i], 1}, {&expected, 1}).message();
    }
  });
}

PointwiseArgs::Operand random_operand(Problem& problem, const PointwiseArgs& args, bool repeats) {
  const int64_t width = repeats ? 1 : args.columns;
  const int64_t stride = problem.chance(0.2) ? 0 : problem.stride_for(width);
  return {problem.values(extent(args.rows, stride, width), -4, 4).data(), stride, repeats};
}

TEST_P(Pointwise, FollowsStridesRepeatsAndWorksInPlace) {
  for_each_problem(40, [](const Kernels& kernels, Problem& problem) {
    PointwiseArgs args{.function = GetParam(),
                       .alpha = kAlpha,
                       .beta = kBeta,
                       .rows = problem.between(1, 4),
                       .columns = problem.between(1, 3 * kernels.lanes)};
    args.x = random_operand(problem, args, problem.chance(0.3));
    args.y = random_operand(problem, args, !args.x.repeats && problem.chance(0.5));
    args.z = random_operand(problem, args, args.y.repeats);
    args.output_stride = problem.stride_for(args.columns);
    const auto output = problem.values(extent(args.rows, args.output_stride, args.columns));
    args.output = output.data();
    if (problem.chance(0.25)) args.x = {args.output, args.output_stride};

    std::vector<Estimate> expected = unchanged(output);
    for (int64_t row = 0; row < args.rows; ++row) {
      for (int64_t column = 0; column < args.columns; ++column) {
        const auto read = [&](const PointwiseArgs::Operand& operand) {
          return operand.data[row * operand.row_stride + (operand.repeats ? 0 : column)];
        };
        expected[row * args.output_stride + column] =
            definition(args.function, read(args.x), read(args.y), read(args.z));
      }
    }
    kernels.pointwise(args);
    EXPECT_TRUE(matches(output, expected));
  });
}

INSTANTIATE_TEST_SUITE_P(, Pointwise, ::testing::ValuesIn(functions_with_kernels()),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace swath::kernels
