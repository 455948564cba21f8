#include <algorithm>

#include "kernels/problem.h"

namespace swath::kernels {
namespace {

using Combination = DepthwiseArgs::Combination;

// Everything but the output. Only the valid columns exist in memory.
DepthwiseArgs random_window(const Kernels& kernels, Problem& problem, Combination combination) {
  DepthwiseArgs args{.combination = combination,
                     .pixels = problem.between(1, 26),
                     .channels = problem.between(1, 2 * kernels.lanes + 2),
                     .first_column = problem.between(-4, 4),
                     .taps = problem.one_of({1, 2, 3, 3, 4, 5, 6, 7, 9, 15}),
                     .stride = problem.one_of({1, 1, 2, 2, 3}),
                     .dilation = problem.one_of({1, 1, 1, 2, 3})};
  if (combination == Combination::kWeighted && problem.chance(0.3)) {
    args.group_size = kernels.lanes / problem.one_of({1, 2, 4});
    args.channels = round_up(args.channels, args.group_size);
  }
  const int64_t span = (args.pixels - 1) * args.stride + (args.taps - 1) * args.dilation + 1;
  args.valid.begin = args.first_column + problem.one_of({-1, 0, 0, 1, 4});
  args.valid.end =
      std::max(args.valid.begin + 1, args.first_column + span - problem.one_of({0, 0, 1, 4}));

  const auto rows = problem.buffer<DepthwiseArgs::Row>(problem.one_of({0, 1, 1, 2, 3, 3}));
  const int64_t stored_rows = std::max<int64_t>(std::ssize(rows), 1);
  const int64_t skipped_taps = problem.between(0, 3);
  args.input_stride = problem.stride_for(args.channels);
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    rows[row] = {.input_offset = (row * args.valid.size() - args.valid.begin) * args.input_stride,
                 .first_tap = skipped_taps + row * args.taps};
  }
  args.rows = rows;
  args.input =
      problem.values(extent(stored_rows * args.valid.size(), args.input_stride, args.channels))
          .data();

  if (combination == Combination::kWeighted) {
    const int64_t vectors = ceil_div(args.channels, kernels.lanes);
    const int64_t width =
        (skipped_taps + stored_rows * args.taps) * args.group_size * kernels.lanes;
    args.weights_stride = problem.stride_for(width);
    args.weights = problem.values(extent(vectors, args.weights_stride, width)).data();
    args.bias = problem.values(vectors * kernels.lanes).data();
  }
  if (combination == Combination::kAverage)
    args.divisors = problem.finite(args.pixels, 1, 9).data();
  const int64_t residual_stride = problem.stride_for(args.channels);
  args.finish =
      problem.finish(extent(args.pixels, residual_stride, args.channels), residual_stride);
  return args;
}

Estimate combined(const DepthwiseArgs& args, int64_t lanes, int64_t x, int64_t channel) {
  Sum sum;
  double largest = -kInfinity;
  if (args.combination == Combination::kWeighted) sum.add(args.bias[channel]);
  for (const DepthwiseArgs::Row& row : args.rows) {
    for (int64_t tap = 0; tap < args.taps; ++tap) {
      const int64_t column = args.first_column + x * args.stride + tap * args.dilation;
      if (!args.valid.contains(column)) continue;
      const float* const pixel = args.input + row.input_offset + column * args.input_stride;
      const double input = pixel[channel];
      if (args.combination == Combination::kWeighted) {
        const float* const weights = args.weights + channel / lanes * args.weights_stride;
        for (int64_t member = 0; member < args.group_size; ++member) {
          const int64_t vector = (row.first_tap + tap) * args.group_size + member;
          const double of_member = pixel[channel / args.group_size * args.group_size + member];
          sum.add(of_member * weights[vector * lanes + channel % lanes]);
        }
      } else if (args.combination == Combination::kAverage) {
        sum.add(input / args.divisors[x]);
      } else {
        largest = maximum(largest, input);
      }
    }
  }
  return args.combination == Combination::kMax ? Estimate{largest} : sum.estimate();
}

void check(Combination combination, int problems) {
  for_each_problem(problems, [&](const Kernels& kernels, Problem& problem) {
    DepthwiseArgs args = random_window(kernels, problem, combination);
    args.output_stride = problem.stride_for(args.channels);
    const auto output = problem.finite(extent(args.pixels, args.output_stride, args.channels));
    args.output = output.data();

    std::vector<Estimate> expected = unchanged(output);
    for (int64_t x = 0; x < args.pixels; ++x) {
      for (int64_t channel = 0; channel < args.channels; ++channel) {
        expected[x * args.output_stride + channel] =
            finished(combined(args, kernels.lanes, x, channel), args.finish,
                     x * args.finish.residual_stride + channel);
      }
    }
    kernels.depthwise(args);
    EXPECT_TRUE(matches(output, expected));
  });
}

TEST(Depthwise, WeighsTheValidColumns) { check(Combination::kWeighted, 800); }
TEST(Depthwise, AveragesTheValidColumns) { check(Combination::kAverage, 200); }
TEST(Depthwise, FindsTheLargestOfTheValidColumns) { check(Combination::kMax, 200); }

}  // namespace
}  // namespace swath::kernels
