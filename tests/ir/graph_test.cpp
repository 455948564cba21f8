// Inference, the builder, the text form and binding.
#include <gtest/gtest.h>

#include "ir/binding.h"
#include "ir/builder.h"
#include "ir/text.h"
#include "support/errors.h"

namespace swath::ir {
namespace {

using enum DType;
using enum Error::Kind;
using enum Function;
using testing::fails_with;

Type floats(Dims shape) { return {kFloat32, std::move(shape)}; }

std::string inferred(const Op& op, const std::vector<Type>& inputs) {
  return infer(op, inputs).to_string();
}

::testing::AssertionResult is_refused(const Op& op, const std::vector<Type>& inputs,
                                      std::string_view words) {
  return fails_with(kMalformed, words, [&] { infer(op, inputs); });
}

TEST(Inference, CarriesSymbolsThroughOperations) {
  const Dim n = Dim::symbol(0, "n");
  EXPECT_EQ(inferred(Conv{{{.taps = 3}}, 2}, {floats({1, n, 4}), floats({6, 2, 3}), floats({6})}),
            "float32[1, n - 2, 6]");
  EXPECT_EQ(inferred(Concat{0}, {floats({n, 2}), floats({n, 2})}), "float32[2*n, 2]");
  EXPECT_EQ(inferred(MatMul{}, {floats({n, 2, 3}), floats({1, 3, 4})}), "float32[n, 2, 4]");
  EXPECT_EQ(inferred(Pointwise{kLess}, {floats({n, 1}), floats({1, 3})}), "bool[n, 3]");
  EXPECT_EQ(inferred(Gather{0}, {floats({5, 2}), {kInt64, {n, 3}}}), "float32[n, 3, 2]");
}

TEST(Inference, NamesWhatIsWrongWithAConvolution) {
  const Window window{{.taps = 3}};
  const Type data = floats({1, 8, 4});
  const Type weights = floats({6, 4, 3});
  const Type bias = floats({6});
  EXPECT_TRUE(is_refused(Conv{window}, {floats({1, 8, 5}), weights, bias}, "expect 4 input"));
  EXPECT_TRUE(is_refused(Conv{window}, {floats({1, 2, 4}), weights, bias}, "spans 3 elements"));
  EXPECT_TRUE(is_refused(Conv{window}, {data, weights, floats({5})}, "bias of shape [6]"));
  EXPECT_TRUE(is_refused(Conv{window, 4}, {data, floats({6, 1, 3}), bias}, "into 4 groups"));
  EXPECT_TRUE(is_refused(Conv{{{.taps = 3, .stride = 0}}}, {data, weights, bias}, "stride"));
  EXPECT_TRUE(
      is_refused(Conv{.window = window, .gated = true}, {data, weights, bias, data}, "gate"));
  EXPECT_TRUE(is_refused(Conv{.window = window, .epilogue = {{kAdd}}},
                         {data, weights, bias, floats({2, 6, 6})}, "cannot be broadcast"));
}

TEST(Inference, NamesWhatIsWrongWithOtherOperations) {
  const Type x = floats({2, 3});
  EXPECT_TRUE(is_refused(Reshape{{4, 2}}, {x}, "[2, 3] to [4, 2]: 6 elements are not 8"));
  EXPECT_TRUE(is_refused(Transpose{{0, 0}}, {x}, "each axis"));
  EXPECT_TRUE(is_refused(Slice{{{0, 2}, {1, 2, 2}}}, {x}, "do not fit in axis 1"));
  EXPECT_TRUE(is_refused(Concat{0}, {x, floats({2, 4})}, "differ on axis 1"));
  EXPECT_TRUE(is_refused(Pad{{{2, 0}, {0, 0}}, Pad::Mode::kReflect}, {x}, "at most 1"));
  EXPECT_TRUE(is_refused(Pointwise{kAdd}, {x, floats({2, 2})}, "cannot be broadcast"));
  EXPECT_TRUE(is_refused(Pointwise{kAdd}, {x, {kInt32, {2, 3}}}, "one element type"));
  EXPECT_TRUE(is_refused(Pointwise{kExp}, {{kInt32, {2}}}, "floating-point"));
  EXPECT_TRUE(is_refused(MatMul{}, {x, x}, "3 columns meet 2 rows"));
  EXPECT_TRUE(is_refused(Softmax{2}, {x}, "no axis 2"));
}

TEST(Builder, DropsOperationsThatDoNothing) {
  Builder builder;
  const Value x = builder.input("x", floats({2, 3}));
  EXPECT_EQ(builder.reshape(x, {2, 3}), x);
  EXPECT_EQ(builder.transpose(x, {0, 1}), x);
  EXPECT_EQ(builder.slice(x, 1, {0, 3}), x);
  EXPECT_EQ(builder.add(Cast{kFloat32}, {x}), x);
  EXPECT_EQ(builder.add(Concat{0}, {x}), x);
  EXPECT_NE(builder.slice(x, 1, {2, 3, -1}), x);
}

TEST(Builder, MultipliesVectorsAsNumpyDoes) {
  Builder builder;
  const Value vector = builder.input("vector", floats({3}));
  const Value stack = builder.input("stack", floats({5, 3, 3}));
  EXPECT_EQ(builder.type(builder.matmul(vector, stack)).to_string(), "float32[5, 3]");
  EXPECT_EQ(builder.type(builder.matmul(stack, vector)).to_string(), "float32[5, 3]");
  EXPECT_EQ(builder.rank(builder.matmul(vector, vector)), 0);
}

TEST(Builder, FoldsArithmeticOnSizes) {
  Builder builder;
  const Dim n = builder.new_symbol("n");
  const Value sizes = builder.dim_tensor(kInt64, {3}, {n, 4, 6});
  const Value picked = builder.add(Gather{0}, {sizes, builder.dim_tensor(kInt64, {2}, {-1, 0})});
  const Value doubled = builder.apply(kMultiply, picked, builder.scalar(kInt64, 2));
  EXPECT_TRUE(builder.dims_in(doubled) == (Dims{12, n * 2}));
  EXPECT_NE(builder.graph()[builder.slice(sizes, 0, {1, 2})].constant(), nullptr);
}

TEST(Text, ShowsLiveOperationsWithTheirConstantsInPlace) {
  Builder builder;
  const Value x = builder.input("x", floats({builder.new_symbol("batch"), 3}));
  builder.apply(kExp, x);
  const Value scale = builder.constant(Tensor::from<float>({3}, {0.1F, 1, 2}));
  const Value product =
      builder.matmul(builder.apply(kMultiply, x, scale), builder.full(kFloat32, {3, 4}, 1));
  builder.output("y", builder.add(Softmax{1}, {product}));
  EXPECT_EQ(to_text(builder.graph()), R"(%0 = input "x" : float32[batch, 3]
%1 = multiply(%0, float32[1, 3]{0.1, 1, 2}) : float32[batch, 3]
%2 = matmul(%1, float32[3, 4]{...}) : float32[batch, 4]
%3 = softmax{axis=1}(%2) : float32[batch, 4]
output "y" = %3
)");
}

// Pools "x" of shape [batch, length, 3], and adds "shift" of shape [batch, 1, 1].
Binding bind_pooling(const std::vector<Tensor>& inputs) {
  Builder builder;
  const Dim batch = builder.new_symbol("batch");
  const Value x = builder.input("x", floats({batch, builder.new_symbol("length"), 3}));
  const Value shift = builder.input("shift", floats({batch, 1, 1}));
  builder.set_origin({"shrink", "MaxPool"});
  const Value pooled = builder.add(Pool{.window = {{.taps = 4, .stride = 2}}}, {x});
  builder.output("y", builder.apply(kAdd, pooled, shift));
  return ir::bind(builder.graph(), inputs);
}

TEST(Binding, GivesEverySymbolAndShape) {
  const Binding binding = bind_pooling({{kFloat32, {2, 11, 3}}, {kFloat32, {2, 1, 1}}});
  EXPECT_EQ(binding.symbols, (Shape{2, 11}));
  EXPECT_EQ(binding.shapes.back(), (Shape{2, 4, 3}));
}

TEST(Binding, NamesTheInputOrNodeThatDoesNotFit) {
  const auto refuses = [](const Tensor& x, std::string_view words) {
    return fails_with(kBadArgument, words, [&] { bind_pooling({x, {kFloat32, {2, 1, 1}}}); });
  };
  EXPECT_TRUE(refuses({kInt32, {2, 8, 3}}, "input \"x\" must be float32[batch, length, 3]"));
  EXPECT_TRUE(refuses({kFloat32, {2, 3, 8}}, "Is it channels-"));
  EXPECT_TRUE(refuses({kFloat32, {5, 8, 3}}, "input \"x\" makes batch 5"));
  EXPECT_TRUE(refuses({kFloat32, {2, 3, 3}}, "node \"shrink\" (MaxPool): the window spans 4"));
  EXPECT_TRUE(fails_with(kBadArgument, "got 0 tensors", [] { bind_pooling({}); }));
}

}  // namespace
}  // namespace swath::ir
