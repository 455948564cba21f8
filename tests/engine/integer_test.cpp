// Each integer operation equals the reference to the bit, on every instruction set.

#include <gtest/gtest.h>

#include <cmath>

#include "engine.h"
#include "ir/elements.h"
#include "ir/text.h"
#include "reference/interpreter.h"
#include "support/network.h"

namespace swath::testing {
namespace {

using ir::Value;
using enum DType;

// A chain of random operations on uint8 images.
class ByteNetwork : public ir::Builder {
 public:
  explicit ByteNetwork(Random& random) : random_(random) {}

  Tensor integers(DType dtype, Shape shape, int64_t low, int64_t high) {
    std::vector<int64_t> values(checked_product(shape));
    for (int64_t& value : values) value = random_.between(low, high);
    return ir::narrow(values, dtype, std::move(shape));
  }

  Value step(Value x) {
    switch (random_.between(0, 7)) {
      case 0:
        return combine(x);
      case 1:
        return pool(x);
      case 2:
        return resize(x);
      case 3:
        return look_up(x);
      case 4:
        return through_floats(x);
      default:
        return convolve(x);
    }
  }

 private:
  int zero_point() { return random_.one_of({0, 128, 255, 77}); }
  Rounding rounding() {
    return random_.one_of({Rounding::kOnnx, Rounding::kTflite, Rounding::kTfliteSingle});
  }
  ir::Combine::Port port() {
    return {static_cast<float>(random_.between(8, 64)) / 512, zero_point()};
  }
  int64_t channels(Value x) const { return shape(x).back().number(); }
  ir::Window window() {
    return same_window(2, random_.one_of({1, 3, 5}), random_.one_of({1, 1, 2}));
  }

  Value convolve(Value x) {
    ir::Conv op{.window = window(),
                .groups = random_.chance(0.4) ? channels(x) : 1,
                .transposed = random_.chance(0.15),
                .is_integer = true};
    const int64_t filters = op.groups > 1 ? op.groups : random_.one_of({3, 16, 24, 64, 70});
    const Shape sizes{filters, channels(x) / op.groups, op.window[0].taps, op.window[1].taps};
    std::vector<double> reals(filters);
    for (double& real : reals)
      real = static_cast<double>(random_.between(4, 16)) / 1024 /
             std::sqrt(checked_product(sizes) / filters);
    op.requantization = ir::Requantization::of(rounding(), reals, random_.one_of({0, 128}));
    const int64_t spread = random_.one_of({0, 5});
    return add(op,
               {x, constant(integers(kInt8, sizes, -128, 127)),
                constant(integers(kInt32, {filters}, -999, 999)), full(kUInt8, {1}, zero_point()),
                constant(integers(kInt32, {filters}, -spread, spread))});
  }

  Value combine(Value x) {
    const Function function =
        random_.one_of({Function::kAdd, Function::kSubtract, Function::kMultiply});
    const Value y = random_.chance(0.5)
                        ? look_up(x)
                        : constant(integers(kUInt8, {1, 1, 1, channels(x)}, 0, 255));
    return add(ir::Combine::of(function, rounding(), port(), port(), {0.125F, 128}), {x, y});
  }

  Value pool(Value x) {
    using enum ir::Averaging::Rule;
    if (random_.chance(0.4)) return add(ir::Pool{ir::Pool::Kind::kMax, window()}, {x});
    const ir::Averaging rule{random_.one_of({kOnnx, kTfliteMean, kNearest}), 0.1F, 128, 0.07F, 128};
    return add(ir::Pool{ir::Pool::Kind::kAverage, window(), rule}, {x});
  }

  Value resize(Value x) {
    using ir::Resize;
    return add(Resize{.axes = {{shape(x)[0]},
                               {random_.between(2, 12)},
                               {random_.between(2, 12)},
                               {channels(x)}},
                      .mode = random_.one_of({Resize::Mode::kNearest, Resize::Mode::kLinear}),
                      .arithmetic = random_.one_of(
                          {Resize::Arithmetic::kTflite, Resize::Arithmetic::kTfliteFixedPoint})},
               {x});
  }

  Value look_up(Value x) {
    ir::Lookup op;
    for (std::uint8_t& entry : op.table) entry = random_.between(0, 255);
    return add(op, {x});
  }

  // Mixing two channels keeps this from becoming a table.
  Value through_floats(Value x) {
    const Shape one(4, 1);
    const Value real =
        add(ir::Dequantize{}, {x, full(kFloat32, one, 0.25), full(kUInt8, one, zero_point())});
    const Value larger = apply(Function::kMaximum, real, slice(real, 3, {0, 1}));
    return add(ir::Quantize{random_.chance(0.5)},
               {larger, full(kFloat32, one, 0.5), full(kUInt8, one, 128)});
  }

  Random& random_;
};

TEST(IntegerGraphs, EqualTheReferenceHoweverTheyAreCut) {
  for (int seed = 0; seed < 150; ++seed) {
    Random random(seed);
    ByteNetwork net(random);
    const Tensor image = net.integers(kUInt8,
                                      {random.between(1, 2), random.one_of({3, 20}),
                                       random.between(1, 11), random.between(1, 11)},
                                      0, 255);
    Value x = net.to_channels_last(net.input("x", ir::type_of(image)));
    for (int i = 0; i < 4; ++i) {
      x = net.step(x);
      if (random.chance(0.3)) net.output("inner" + std::to_string(i), x);
    }
    net.output("y", net.to_channels_first(x));
    net.output("places", net.add(ir::Find{random.chance(0.5), random.chance(0.5)}, {x}));
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + ir::to_text(net.graph()));

    const std::vector<Tensor> expected = reference::run(net.graph(), {&image, 1});
    for (const platform::InstructionSet set : platform::available_instruction_sets()) {
      Choices choices{.set = set, .threads = random.one_of({1, 3})};
      if (random.chance(0.5)) choices.forced = {.band_rows = 2, .strips = random.between(1, 3)};
      if (seed % 4 != 0) {
        choices.forced.conv_method = kernels::kernels_for(set).tiles
                                         ? lower::ConvMethod::kTiles
                                         : lower::ConvMethod::kWinograd2;
      }
      const std::vector<Tensor> actual = make_model(net.graph(), choices).run(image);
      for (std::size_t i = 0; i < expected.size(); ++i)
        ASSERT_TRUE(have_same_bits(actual[i], expected[i])) << name_of(set) << ", output " << i;
    }
  }
}

TEST(IntegerWinograd, IsUsedWhileTheLargestSumsStayExact) {
  for (const auto& [channels, algorithm] :
       {std::pair{916, "integer winograd 2x2"}, {918, "integer, 16-bit"}}) {
    Random random(0);
    ByteNetwork net(random);
    const Tensor image = net.integers(kUInt8, {1, 4, 4, channels}, 255, 255);
    const ir::Conv op{.window = same_window(2, 3, 1), .is_integer = true};
    net.output("y",
               net.add(op, {net.input("x", ir::type_of(image)),
                            net.full(kInt8, {1, channels, 3, 3}, -128), net.full(kInt32, {1}, 0),
                            net.full(kUInt8, {1}, 0), net.full(kInt32, {1}, 127)}));
    const Choices choices{.forced = {.conv_method = lower::ConvMethod::kWinograd2}};
    EXPECT_EQ(algorithms(net.graph(), {&image, 1}, choices).front(), algorithm);
    const Tensor sums = make_model(net.graph(), choices).run(image).front();
    EXPECT_EQ(sums.values<std::int32_t>()[5], -255 * 255 * 9 * channels);
  }
}

}  // namespace
}  // namespace swath::testing
