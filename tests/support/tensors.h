// Seeded random problems, and comparisons of their results.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <random>

#include "swath/tensor.h"

namespace swath::testing {

class Random {
 public:
  explicit Random(int seed) : engine_(static_cast<unsigned>(seed)) {}

  // Both ends are included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution(low, high)(engine_);
  }

  bool chance(double probability) { return std::bernoulli_distribution(probability)(engine_); }

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  // float32, uniform between the bounds.
  Tensor tensor(Shape shape, float low = -1, float high = 1);

 private:
  std::mt19937 engine_;
};

// |actual - expected| / |expected| in the L2 norm. It is infinite if the shapes differ, or if NaN
// and the infinities are not in the same places.
double relative_error(const Tensor& actual, const Tensor& expected);

::testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected,
                                    double max_relative_error = 1e-6);

}  // namespace swath::testing
