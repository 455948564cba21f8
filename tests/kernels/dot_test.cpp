#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/problem.h"

namespace swath::kernels {
namespace {

// Rows in any order, which may overlap. About half of the elements are zero, of either sign.
DotInput random_input(Problem& problem, int64_t depth, bool is_segment) {
  const auto row_offsets = problem.buffer<int64_t>(problem.between(1, 26));
  const auto depth_offsets = problem.buffer<int64_t>(depth);
  for (int64_t& offset : row_offsets) offset = problem.between(0, 200);
  int64_t last = problem.between(0, 9);
  for (int64_t& offset : depth_offsets) offset = last += is_segment ? 1 : problem.between(1, 3);
  const std::span<float> data = problem.values(std::ranges::max(row_offsets) + last + 1);
  for (float& value : data) value *= std::abs(value) < 0.5F ? 0.0F : 1.0F;
  return {data.data(), row_offsets, depth_offsets};
}

float element(const DotInput& input, int64_t row, int64_t k) {
  return input.data[input.row_offsets[row] + input.depth_offsets[k]];
}

std::span<float> output_of(const DotArgs& args) {
  const int64_t size = extent(std::ssize(args.input.row_offsets), args.output_stride, args.columns);
  return {args.output, static_cast<std::size_t>(size)};
}

// Everything but the weights.
DotArgs random_sums(Problem& problem, const DotInput& input, int64_t columns) {
  const int64_t rows = std::ssize(input.row_offsets);
  DotArgs args{.input = input, .columns = columns, .output_stride = problem.stride_for(columns)};
  args.output = problem.finite(extent(rows, args.output_stride, columns)).data();
  if (problem.chance(0.3)) {
    args.start = args.output;
    args.start_stride = args.output_stride;
  } else if (problem.chance(0.7)) {
    args.start_stride = problem.chance(0.7) ? 0 : problem.stride_for(columns);
    args.start = problem.values(extent(rows, args.start_stride, columns)).data();
  }
  const int64_t residual_stride = problem.stride_for(columns);
  args.finish = problem.finish(extent(rows, residual_stride, columns), residual_stride);
  if (problem.chance(0.5)) args.upcoming = problem.buffer<float>(problem.between(1, 1000));
  return args;
}

DotArgs random_dense(const Kernels& kernels, Problem& problem) {
  const int64_t depth = problem.between(0, 24);
  const int64_t columns = problem.between(1, kernels.panel_vectors * kernels.lanes);
  const int64_t padded = round_up(columns, kernels.lanes);
  DotArgs args = random_sums(problem, random_input(problem, depth, false), columns);
  args.weights_stride = problem.stride_for(padded);
  args.weights = problem.values(depth == 0 ? 0 : extent(depth, args.weights_stride, padded)).data();
  return args;
}

// The same problem, writing to a copy of the output.
DotArgs duplicate(Problem& problem, DotArgs args) {
  float* const output = problem.copy_of(output_of(args)).data();
  if (args.start == args.output) args.start = output;
  args.output = output;
  return args;
}

// The same problem without its first rows and columns. The weights stay as they are.
DotArgs starting_at(DotArgs args, int64_t row, int64_t column) {
  args.input.row_offsets = args.input.row_offsets.subspan(row);
  args.columns -= column;
  if (args.start != nullptr) args.start += row * args.start_stride + column;
  args.output += row * args.output_stride + column;
  args.finish = args.finish.advanced(row * args.finish.residual_stride + column);
  return args;
}

// Which NaN an operation returns depends on the order of its operands, which the compiler chooses.
std::span<const float> with_one_nan(std::span<float> values) {
  for (float& value : values) value = std::isnan(value) ? kNan : value;
  return values;
}

TEST(Dot, GivesTheFinishedSumOfProducts) {
  for_each_problem(400, [](const Kernels& kernels, Problem& problem) {
    const DotArgs args = random_dense(kernels, problem);
    std::vector<Estimate> expected = unchanged(output_of(args));
    for (int64_t row = 0; row < std::ssize(args.input.row_offsets); ++row) {
      for (int64_t column = 0; column < args.columns; ++column) {
        Sum sum;
        if (args.start != nullptr) sum.add(args.start[row * args.start_stride + column]);
        for (int64_t k = 0; k < std::ssize(args.input.depth_offsets); ++k) {
          const double weight = args.weights[k * args.weights_stride + column];
          sum.add(weight * element(args.input, row, k));
        }
        expected[row * args.output_stride + column] =
            finished(sum.estimate(), args.finish, row * args.finish.residual_stride + column);
      }
    }
    kernels.dot(args);
    EXPECT_TRUE(matches(output_of(args), expected));
  });
}

TEST(Dot, HasTheSameBitsHoweverItIsCutIntoCalls) {
  for_each_problem(100, [](const Kernels& kernels, Problem& problem) {
    const DotArgs whole = random_dense(kernels, problem);
    const DotArgs pieces = duplicate(problem, whole);
    kernels.dot(whole);

    const int64_t cut = problem.between(0, std::ssize(whole.input.depth_offsets));
    DotArgs head = pieces;
    head.input.depth_offsets = whole.input.depth_offsets.first(cut);
    head.finish = {};
    kernels.dot(head);
    for (int64_t row = 0; row < std::ssize(whole.input.row_offsets); ++row) {
      for (int64_t column = 0; column < whole.columns; column += kernels.lanes) {
        DotArgs tail = starting_at(pieces, row, column);
        tail.input.row_offsets = tail.input.row_offsets.first(1);
        tail.input.depth_offsets = whole.input.depth_offsets.subspan(cut);
        tail.columns = std::min<int64_t>(tail.columns, kernels.lanes);
        tail.weights += cut * whole.weights_stride + column;
        tail.start = tail.output;
        kernels.dot(tail);
      }
    }
    EXPECT_TRUE(same_bits(with_one_nan(output_of(pieces)), with_one_nan(output_of(whole))));
  });
}

TEST(NarrowDot, GivesTheFinishedSumOfProducts) {
  for_each_problem(200, [](const Kernels& kernels, Problem& problem) {
    const int64_t steps = problem.between(1, 9);
    const DotInput all = random_input(problem, steps * kNarrowDepth, true);
    const auto firsts = problem.buffer<int64_t>(steps);
    for (int64_t i = 0; i < steps; ++i) firsts[i] = all.depth_offsets[i * kNarrowDepth];
    const int64_t columns =
        problem.between(1, kernels.panel_vectors * kernels.lanes / kNarrowDepth);
    DotArgs args = random_sums(problem, {all.data, all.row_offsets, firsts}, columns);
    args.weights_stride = round_up(columns * kNarrowDepth, kernels.lanes);
    args.weights = problem.values(steps * args.weights_stride).data();

    std::vector<Estimate> expected = unchanged(output_of(args));
    for (int64_t row = 0; row < std::ssize(all.row_offsets); ++row) {
      for (int64_t column = 0; column < columns; ++column) {
        Sum sum;
        if (args.start != nullptr) sum.add(args.start[row * args.start_stride + column]);
        for (int64_t k = 0; k < steps * kNarrowDepth; ++k) {
          const double weight = args.weights[k / kNarrowDepth * args.weights_stride +
                                             column * kNarrowDepth + k % kNarrowDepth];
          sum.add(weight * element(all, row, k));
        }
        expected[row * args.output_stride + column] =
            finished(sum.estimate(), args.finish, row * args.finish.residual_stride + column);
      }
    }
    kernels.narrow_dot(args);
    EXPECT_TRUE(matches(output_of(args), expected));
  });
}

TEST(DotOfDoubles, GivesTheBiasPlusTheSumOfProducts) {
  for_each_problem(50, [](const Kernels& kernels, Problem& problem) {
    // Small integers, whose sums are exact.
    const auto integers = [&](int64_t count) {
      const auto values = problem.buffer<double>(count);
      for (double& value : values) value = static_cast<double>(problem.between(-99, 99));
      return values.data();
    };
    const DotInput shape = random_input(problem, problem.between(1, 9), false);
    const int64_t rows = std::ssize(shape.row_offsets);
    const int64_t columns = problem.between(1, kernels.lanes);
    const DoubleDotArgs args{
        .input = integers(std::ranges::max(shape.row_offsets) + shape.depth_offsets.back() + 1),
        .row_offsets = shape.row_offsets,
        .depth_offsets = shape.depth_offsets,
        .bias = integers(kernels.lanes),
        .weights = integers(std::ssize(shape.depth_offsets) * kernels.lanes),
        .columns = columns,
        .output = integers(rows * columns),
        .output_stride = columns};
    kernels.dot_of_doubles(args);
    for (int64_t i = 0; i < rows * columns; ++i) {
      double sum = args.bias[i % columns];
      for (int64_t k = 0; const int64_t offset : args.depth_offsets) {
        sum += args.input[args.row_offsets[i / columns] + offset] *
               args.weights[k++ * kernels.lanes + i % columns];
      }
      ASSERT_EQ(args.output[i], sum);
    }
  });
}

TEST(MarkNonzeros, MarksAndCountsEverythingButZeros) {
  for_each_problem(200, [](const Kernels& kernels, Problem& problem) {
    const DotInput input = random_input(problem, problem.between(1, kSegmentDepth), true);
    const auto masks = problem.buffer<std::uint64_t>(std::ssize(input.row_offsets));
    const int64_t count = kernels.mark_nonzeros({input, masks.data()});
    int64_t expected_count = 0;
    for (int64_t row = 0; row < std::ssize(masks); ++row) {
      std::uint64_t expected = 0;
      for (int64_t k = 0; k < std::ssize(input.depth_offsets); ++k) {
        if (element(input, row, k) != 0) expected |= std::uint64_t{1} << k;
      }
      ASSERT_EQ(masks[row], expected) << "row " << row;
      expected_count += std::popcount(expected);
    }
    EXPECT_EQ(count, expected_count);
  });
}

TEST(SparseDot, HasTheBitsOfTheDenseDot) {
  for_each_problem(200, [](const Kernels& kernels, Problem& problem) {
    const int64_t depth = problem.between(1, kSegmentDepth);
    const int64_t width = kernels.panel_vectors * kernels.lanes;
    const int64_t vectors = problem.between(kMinSparseVectors, kMaxSparseVectors);
    const int64_t columns = vectors * kernels.lanes - problem.between(0, kernels.lanes - 1);
    const DotArgs dense = random_sums(problem, random_input(problem, depth, true), columns);
    const auto masks = problem.buffer<std::uint64_t>(std::ssize(dense.input.row_offsets));
    SparseDotArgs sparse{.dot = duplicate(problem, dense), .masks = masks.data()};

    for (int64_t panel = 0; panel * width < columns; ++panel) {
      DotArgs part = starting_at(dense, 0, panel * width);
      part.columns = std::min(part.columns, width);
      part.weights_stride = round_up(part.columns, kernels.lanes);
      part.weights = sparse.panels[panel] = problem.finite(depth * part.weights_stride).data();
      kernels.dot(part);
    }
    kernels.mark_nonzeros({dense.input, masks.data()});
    kernels.sparse_dot(sparse);
    EXPECT_TRUE(same_bits(with_one_nan(output_of(sparse.dot)), with_one_nan(output_of(dense))));
  });
}

TEST(MultiplyAddLoop, StaysClearOfSlowNumbers) {
  for_each_problem(1, [](const Kernels& kernels, Problem&) {
    EXPECT_TRUE(std::isnormal(kernels.multiply_add_loop(10'000)));
  });
}

}  // namespace
}  // namespace swath::kernels
