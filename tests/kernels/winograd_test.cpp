#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <optional>

#include "kernels/problem.h"

namespace swath::kernels {
namespace {

using Sizes = std::array<int, kTileAxes>;

// Each pass of a transform adds up to six rounded products.
constexpr int kTransformRoundings = 6 * kTileAxes;

template <typename Size>
Sizes sizes_of(const TileForm& form, Size size) {
  return {std::invoke(size, form[0]), std::invoke(size, form[1]), std::invoke(size, form[2])};
}

int count_of(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

Sizes position_of(int index, const Sizes& sizes) {
  return {index / sizes[2] / sizes[1], index / sizes[2] % sizes[1], index % sizes[2]};
}

// The nonzero entries in one row of the Kronecker product of each axis's matrix.
std::vector<std::pair<int, double>> weights_of(const TileForm& form,
                                               double (WinogradForm::*matrix)(int, int) const,
                                               const Sizes& row, const Sizes& columns) {
  std::vector<std::pair<int, double>> weights{{0, 1}};
  for (int axis = 0; axis < kTileAxes; ++axis) {
    std::vector<std::pair<int, double>> longer;
    for (int column = 0; column < columns[axis]; ++column) {
      const double factor = (form[axis].*matrix)(row[axis], column);
      if (factor == 0) continue;
      for (const auto& [index, weight] : weights)
        longer.emplace_back(index * columns[axis] + column, weight * factor);
    }
    weights = longer;
  }
  return weights;
}

TileForm random_form(Problem& problem) {
  if (problem.chance(0.1)) return {{{2, 3}, {2, 3}, {2, 3}}};
  const int outputs = problem.one_of({2, 4});
  const auto axis = [&] { return WinogradForm{outputs, problem.one_of({1, 2, 3})}; };
  return {WinogradForm{}, problem.chance(0.7) ? axis() : WinogradForm{}, axis()};
}

// Tiles that do not overlap, advance along one axis, and often cross the tensor's edges.
TileRun random_run(Problem& problem, const Sizes& sizes) {
  TileRun run{.tiles = problem.between(1, 3)};
  const int moving_axis = sizes[1] > 1 && problem.chance(0.3) ? 1 : 2;
  for (int axis = 0; axis < kTileAxes; ++axis) {
    if (sizes[axis] == 1) continue;
    const int64_t step = problem.one_of({1, 1, 2});
    const int64_t advance = axis == moving_axis ? sizes[axis] * step : 0;
    const int64_t span = (run.tiles - 1) * advance + (sizes[axis] - 1) * step + 1;
    const int64_t first = problem.between(-3, 3);
    const int64_t begin = first + problem.one_of({0, 0, 0, 1, 2});
    run.axes[axis] = {first,
                      advance,
                      step,
                      {begin, std::max(begin + 1, first + span - problem.one_of({0, 0, 0, 1, 3}))}};
  }
  return run;
}

// A channels-last tensor of just the elements of a run that exist.
struct Image {
  Image(Problem& problem, const TileRun& run, int64_t channels) : size(channels) {
    for (int axis = kTileAxes - 1; axis >= 0; --axis) {
      const TileRun::Axis& along = run.axes[axis];
      const int64_t stride = problem.stride_for(size);
      addresses.first += (along.first - along.valid.begin) * stride;
      addresses.advance += along.advance * stride;
      addresses.steps[axis] = along.step * stride;
      size = extent(along.valid.size(), stride, size);
    }
  }

  std::optional<int64_t> find(const TileRun& run, int64_t tile, const Sizes& position) const {
    int64_t offset = addresses.first + tile * addresses.advance;
    for (int axis = 0; axis < kTileAxes; ++axis) {
      const TileRun::Axis& along = run.axes[axis];
      if (!along.valid.contains(along.first + tile * along.advance + position[axis] * along.step))
        return {};
      offset += position[axis] * addresses.steps[axis];
    }
    return offset;
  }

  int64_t size;
  TileAddresses addresses;
};

TEST(WinogradForm, WeighsEachPairOfTapAndSampleAsAFilterDoes) {
  for (const WinogradForm form :
       {WinogradForm{1, 1}, {2, 1}, {2, 2}, {2, 3}, {4, 1}, {4, 2}, {4, 3}}) {
    const Sizes sizes{form.outputs, form.taps, form.products()};
    for (int index = 0; index < count_of(sizes); ++index) {
      const auto [output, tap, sample] = position_of(index, sizes);
      double weight = 0;
      for (int product = 0; product < form.products(); ++product) {
        weight += form.output_weight(output, form.point_of(product)) *
                  form.filter_weight(product, tap) * form.input_weight(product, sample);
      }
      EXPECT_NEAR(weight, sample == output + tap ? 1 : 0, 1e-12)
          << "F(" << form.outputs << ", " << form.taps << "), entry " << index;
    }
  }
}

TEST(WinogradInput, TransformsTheSamplesThatExist) {
  for_each_problem(200, [](const Kernels& kernels, Problem& problem) {
    WinogradInputArgs args{.form = random_form(problem),
                           .channels = problem.between(1, 2 * kernels.lanes + 1)};
    const Sizes sizes = sizes_of(args.form, &WinogradForm::products);
    const int products = count_of(sizes);
    args.run = random_run(problem, sizes);
    const Image image(problem, args.run, args.channels);
    const std::span<float> input = problem.values(image.size);
    args.input = input.data();
    args.addresses = image.addresses;

    const int64_t padded = round_up(args.channels, kernels.lanes);
    args.tile_stride = problem.stride_for(padded);
    const int64_t plane_size = extent(args.run.tiles, args.tile_stride, padded);
    const std::span<int64_t> offsets = problem.buffer<int64_t>(products);
    for (int product = 0; product < products; ++product)
      offsets[product] = (products - 1 - product) * plane_size;
    const std::span<float> planes = problem.finite(products * plane_size);
    args.planes = planes.data();
    args.plane_offsets = offsets;

    std::vector<Estimate> expected = unchanged(planes);
    for (int product = 0; product < products; ++product) {
      const auto weights =
          weights_of(args.form, &WinogradForm::input_weight, position_of(product, sizes), sizes);
      for (int64_t tile = 0; tile < args.run.tiles; ++tile) {
        std::vector<Sum> sums(padded);  // The padding becomes zero.
        for (const auto& [sample, weight] : weights) {
          const auto offset = image.find(args.run, tile, position_of(sample, sizes));
          for (int64_t channel = 0; offset && channel < args.channels; ++channel) {
            sums[channel].add(weight * input[*offset + channel]);
          }
        }
        for (int64_t channel = 0; channel < padded; ++channel) {
          expected[offsets[product] + tile * args.tile_stride + channel] =
              sums[channel].estimate(kTransformRoundings);
        }
      }
    }
    kernels.winograd_input(args);
    EXPECT_TRUE(matches(planes, expected));
  });
}

TEST(WinogradInput, WidensBytesAndPadsWithTheirZeroPoint) {
  for_each_problem(100, [](const Kernels& kernels, Problem& problem) {
    constexpr Byte kPadding = 201;
    const auto axis = [&] { return WinogradForm{2, problem.one_of({1, 2, 3})}; };
    WinogradInputArgs args{
        .form = {WinogradForm{}, problem.chance(0.7) ? axis() : WinogradForm{}, axis()},
        .channels = problem.between(1, 4 * kernels.lanes + 1),
        .byte_padding = kPadding};
    const Sizes sizes = sizes_of(args.form, &WinogradForm::products);
    args.run = random_run(problem, sizes);
    const Image image(problem, args.run, args.channels);
    const std::span<Byte> input = problem.bytes(image.size);
    args.input = input.data();
    args.addresses = image.addresses;
    args.tile_stride = round_up(ceil_div(args.channels, 2), kernels.lanes);
    const std::span<int64_t> offsets = problem.buffer<int64_t>(count_of(sizes));
    for (int product = 0; product < count_of(sizes); ++product)
      offsets[product] = product * args.run.tiles * args.tile_stride;
    const std::span planes =
        problem.buffer<std::int16_t>(2 * args.run.tiles * args.tile_stride * count_of(sizes));
    args.planes = reinterpret_cast<float*>(planes.data());
    args.plane_offsets = offsets;

    kernels.winograd_input(args);
    for (int product = 0; product < count_of(sizes); ++product) {
      const auto weights =
          weights_of(args.form, &WinogradForm::input_weight, position_of(product, sizes), sizes);
      for (int64_t i = 0; i < args.run.tiles * args.channels; ++i) {
        const auto [tile, channel] = std::div(i, args.channels);
        double sum = 0;
        for (const auto& [sample, weight] : weights) {
          const auto offset = image.find(args.run, tile, position_of(sample, sizes));
          sum += weight * (offset ? input[*offset + channel] : kPadding);
        }
        ASSERT_EQ(planes[2 * (offsets[product] + tile * args.tile_stride) + channel], sum);
      }
    }
  });
}

TEST(WinogradOutput, FinishesTheOutputsThatExistAndTellsIfTheyWereFinite) {
  for_each_problem(200, [](const Kernels& kernels, Problem& problem) {
    WinogradOutputArgs args{.form = random_form(problem),
                            .channels = problem.between(1, 2 * kernels.lanes + 1)};
    const Sizes sizes = sizes_of(args.form, &WinogradForm::outputs);
    const Sizes points = sizes_of(args.form, &WinogradForm::points);
    args.run = random_run(problem, sizes);
    const int64_t padded = round_up(args.channels, kernels.lanes);
    args.tile_stride = problem.stride_for(padded);
    const int64_t plane_size = extent(args.run.tiles, args.tile_stride, padded);
    args.plane_stride = problem.stride_for(plane_size);
    args.planes = problem.values(extent(count_of(points), args.plane_stride, plane_size)).data();
    args.bias =
        (problem.chance(0.2) ? problem.values(args.channels) : problem.finite(args.channels))
            .data();

    const Image image(problem, args.run, args.channels);
    const Image residual(problem, args.run, args.channels);
    const std::span<float> output = problem.finite(image.size);
    args.output = output.data();
    args.addresses = image.addresses;
    args.finish = problem.finish(residual.size, 0);
    args.residual_addresses = residual.addresses;

    std::vector<Estimate> expected = unchanged(output);
    bool all_finite = true;
    for (int index = 0; index < count_of(sizes); ++index) {
      const Sizes position = position_of(index, sizes);
      const auto weights = weights_of(args.form, &WinogradForm::output_weight, position, points);
      for (int64_t tile = 0; tile < args.run.tiles; ++tile) {
        const auto offset = image.find(args.run, tile, position);
        for (int64_t channel = 0; offset && channel < args.channels; ++channel) {
          Sum sum;
          sum.add(args.bias[channel]);
          for (const auto& [point, weight] : weights) {
            sum.add(weight *
                    args.planes[point * args.plane_stride + tile * args.tile_stride + channel]);
          }
          all_finite = all_finite && std::isfinite(sum.estimate().value);
          expected[*offset + channel] =
              finished(sum.estimate(kTransformRoundings), args.finish,
                       *residual.find(args.run, tile, position) + channel);
        }
      }
    }
    EXPECT_EQ(kernels.winograd_output(args), all_finite);
    EXPECT_TRUE(matches(output, expected));
  });
}

}  // namespace
}  // namespace swath::kernels
