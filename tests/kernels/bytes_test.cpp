// The ends of rows of bytes, at guard pages. The engine's tests cover the integer arithmetic.
#include "kernels/problem.h"

namespace swath::kernels {
namespace {

TEST(LookUp, MapsRowsOfEveryLength) {
  for_each_problem(300, [](const Kernels& kernels, Problem& problem) {
    const int64_t count = problem.between(1, 8 * kernels.lanes);
    const std::span<Byte> table = problem.bytes(256);
    const std::span<Byte> input = problem.bytes(count);
    const std::span<Byte> output = problem.bytes(count);
    kernels.bytes.look_up({.rows = 1,
                           .columns = count,
                           .input = input.data(),
                           .output = output.data(),
                           .table = table.data()});
    for (int64_t i = 0; i < count; ++i) ASSERT_EQ(output[i], table[input[i]]) << i;
  });
}

TEST(Dequantize, ConvertsRowsOfEveryLength) {
  for_each_problem(100, [](const Kernels& kernels, Problem& problem) {
    const int64_t count = problem.between(1, 3 * kernels.lanes);
    const std::span<Byte> input = problem.bytes(count);
    const std::span<float> output = problem.finite(count);
    kernels.bytes.dequantize({.rows = 1,
                              .columns = count,
                              .input = input.data(),
                              .output = output.data(),
                              .scale = 0.25,
                              .zero_point = 7});
    for (int64_t i = 0; i < count; ++i) ASSERT_EQ(output[i], (input[i] - 7) * 0.25) << i;
  });
}

}  // namespace
}  // namespace swath::kernels
