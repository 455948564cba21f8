#include <algorithm>
#include <bit>

#include "base/element.h"
#include "kernels/problem.h"

namespace swath::kernels {
namespace {

using Tap = ResampleArgs::Tap;

// Includes what arithmetic would change: a negative zero, a denormal and a signalling NaN.
std::span<float> fragile_values(Problem& problem, int64_t count) {
  const std::span<float> values = problem.values(count);
  for (const std::uint32_t bits : {0x80000000U, 0x00000123U, 0x7F800001U}) {
    values[problem.between(0, count - 1)] = std::bit_cast<float>(bits);
  }
  return values;
}

CopyArgs::Strides random_strides(Problem& problem, const CopyArgs& args, int64_t step,
                                 bool by_columns) {
  if (by_columns) return {.row = step, .column = problem.stride_for(args.rows * std::abs(step))};
  return {.row = problem.stride_for(args.columns * std::abs(step)), .column = step};
}

// The offsets that a matrix takes up, from its first element.
Range footprint(const CopyArgs& args, CopyArgs::Strides strides) {
  const int64_t down = (args.rows - 1) * strides.row;
  const int64_t across = (args.columns - 1) * strides.column;
  return {std::min<int64_t>(down, 0) + std::min<int64_t>(across, 0),
          std::max<int64_t>(down, 0) + std::max<int64_t>(across, 0) + 1};
}

TEST(Copy, KeepsEveryBitUnderAnyStrides) {
  for_each_problem(800, [](const Kernels& kernels, Problem& problem) {
    CopyArgs args{.rows = problem.between(1, 36),
                  .columns = problem.between(1, problem.one_of({4, 36, 36}))};
    const bool transposes = problem.chance(0.4);
    const int64_t source_step = transposes ? 1 : problem.one_of({-1, 0, 1, 2, 2, 3});
    args.source_strides = random_strides(problem, args, source_step, transposes);
    const int64_t target_step = problem.chance(0.9) ? 1 : problem.one_of({-1, 2});
    args.target_strides = random_strides(problem, args, target_step, problem.chance(0.1));

    const Range read = footprint(args, args.source_strides);
    const Range written = footprint(args, args.target_strides);
    const std::span<float> target = problem.finite(written.size());
    args.source = fragile_values(problem, read.size()).data() - read.begin;
    args.target = target.data() - written.begin;

    const std::span<float> expected = problem.copy_of(target);
    for (int64_t row = 0; row < args.rows; ++row) {
      for (int64_t column = 0; column < args.columns; ++column) {
        expected[row * args.target_strides.row + column * args.target_strides.column -
                 written.begin] =
            args.source[row * args.source_strides.row + column * args.source_strides.column];
      }
    }
    kernels.copy(args);
    EXPECT_TRUE(same_bits(target, expected));
  });
}

std::span<const Tap> random_taps(Problem& problem, int64_t count, bool weighted) {
  const std::span<Tap> taps = problem.buffer<Tap>(count);
  const std::span<const float> weights = problem.finite(count);
  for (int64_t i = 0; i < count; ++i) taps[i] = {problem.between(0, 60), weighted ? weights[i] : 1};
  return taps;
}

int64_t input_size(const ResampleArgs& args) {
  const auto last = [](std::span<const Tap> taps) {
    return std::ranges::max(taps, {}, &Tap::offset).offset;
  };
  return last(args.rows) + last(args.taps) + args.channels;
}

// Chooses the channels, and makes an output for them.
std::span<float> add_output(const Kernels& kernels, Problem& problem, ResampleArgs& args) {
  args.channels = problem.between(1, 3 * kernels.lanes);
  args.output_stride = problem.stride_for(args.channels);
  const int64_t pixels = std::ssize(args.taps) / args.taps_per_pixel;
  const std::span<float> output = problem.finite(extent(pixels, args.output_stride, args.channels));
  args.output = output.data();
  return output;
}

TEST(Resample, BlendsRowsAndTaps) {
  for_each_problem(200, [](const Kernels& kernels, Problem& problem) {
    const int64_t pixels = problem.between(1, 9);
    const int64_t taps = problem.between(1, 4);
    ResampleArgs args{.rows = random_taps(problem, problem.between(1, 4), problem.chance(0.8)),
                      .taps = random_taps(problem, pixels * taps, taps > 1),
                      .taps_per_pixel = taps};
    const std::span<float> output = add_output(kernels, problem, args);
    args.input = problem.values(input_size(args)).data();

    std::vector<Estimate> expected = unchanged(output);
    for (int64_t x = 0; x < pixels; ++x) {
      for (int64_t channel = 0; channel < args.channels; ++channel) {
        Sum sum;
        for (const Tap& row : args.rows) {
          for (const Tap& tap : args.taps.subspan(x * taps, taps)) {
            sum.add(double{row.weight} * tap.weight *
                    args.input[row.offset + tap.offset + channel]);
          }
        }
        expected[x * args.output_stride + channel] = sum.estimate(1);  // The weights' product.
      }
    }
    kernels.resample(args);
    EXPECT_TRUE(matches(output, expected));
  });
}

TEST(Resample, KeepsEveryBitOfALoneTap) {
  for_each_problem(50, [](const Kernels& kernels, Problem& problem) {
    ResampleArgs args{.rows = random_taps(problem, 1, false),
                      .taps = random_taps(problem, problem.between(1, 9), false)};
    const std::span<float> output = add_output(kernels, problem, args);
    args.input = fragile_values(problem, input_size(args)).data();

    const std::span<float> expected = problem.copy_of(output);
    for (int64_t x = 0; x < std::ssize(args.taps); ++x) {
      std::copy_n(args.input + args.rows[0].offset + args.taps[x].offset, args.channels,
                  &expected[x * args.output_stride]);
    }
    kernels.resample(args);
    EXPECT_TRUE(same_bits(output, expected));
  });
}

TEST(Halves, ConvertAsTheLanguageDoes) {
  for_each_problem(50, [](const Kernels& kernels, Problem& problem) {
    const std::span<float> floats = problem.values(problem.between(1, 70));
    for (float& value : floats) value *= problem.one_of({1e-6F, 1.0F, 1e5F});
    const auto halves = problem.buffer<Float16>(std::ssize(floats));
    const auto back = problem.buffer<float>(std::ssize(floats));
    kernels.narrow_to_halves(floats.data(), halves.data(), std::ssize(floats));
    kernels.widen_halves(halves.data(), back.data(), std::ssize(floats));
    std::vector<Estimate> expected;
    for (const float value : floats)
      expected.push_back({static_cast<double>(static_cast<Float16>(value))});
    EXPECT_TRUE(matches(back, expected));
  });
}

}  // namespace
}  // namespace swath::kernels
