#include "support/tensors.h"

#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <vector>

#include "base/element.h"

namespace swath::testing {
namespace {

std::vector<double> as_doubles(const Tensor& tensor) {
  return visit_element_type(tensor.dtype(), [&]<typename T>(std::type_identity<T>) {
    const auto* first = static_cast<const T*>(tensor.data());
    return std::vector<double>(first, first + tensor.size());
  });
}

}  // namespace

Tensor Random::tensor(Shape shape, float low, float high) {
  Tensor result(DType::kFloat32, std::move(shape));
  std::uniform_real_distribution uniform(low, high);
  for (float& element : result.values<float>()) element = uniform(engine_);
  return result;
}

double relative_error(const Tensor& actual, const Tensor& expected) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (actual.shape() != expected.shape()) return kInfinity;
  const std::vector<double> got = as_doubles(actual);
  const std::vector<double> wanted = as_doubles(expected);
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::isfinite(got[i]) && std::isfinite(wanted[i])) {
      error += (got[i] - wanted[i]) * (got[i] - wanted[i]);
      norm += wanted[i] * wanted[i];
    } else if (got[i] != wanted[i] && !(std::isnan(got[i]) && std::isnan(wanted[i]))) {
      return kInfinity;
    }
  }
  return error == 0 ? 0 : std::sqrt(error / norm);
}

::testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected,
                                    double max_relative_error) {
  const double error = relative_error(actual, expected);
  if (error <= max_relative_error) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << fmt::format("shape {} against {}, with a relative error of {:.3g} (at most {:.3g})",
                        actual.shape(), expected.shape(), error, max_relative_error);
}

}  // namespace swath::testing
