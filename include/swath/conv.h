#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "swath/model.h"
#include "swath/quantization.h"

namespace swath {

/// In these names, HW stands for any number of spatial axes.
enum class DataFormat : std::uint8_t { kNCHW, kNHWC, kCHW, kHWC };

/// O counts all output channels, and I the input channels of one group. In the transposed form
/// they swap roles: O counts all input channels, and I the output channels of one group.
enum class KernelFormat : std::uint8_t { kOIHW, kHWIO, kOHWI };

enum class Padding : std::uint8_t {
  kExplicit,   ///< As in `pads`. With none, this is "valid".
  kSameUpper,  ///< For ceil(input / stride) outputs, or input * stride if transposed. Any odd
  kSameLower,  ///< element goes at the end, or at the beginning.
};

/// A list has an entry for each spatial axis, or one for all of them.
struct ConvForm {
  std::vector<std::int64_t> strides{1};
  std::vector<std::int64_t> dilations{1};
  std::int64_t groups = 1;
  Padding padding = Padding::kExplicit;
  std::vector<std::pair<std::int64_t, std::int64_t>> pads{{0, 0}};  ///< Each a begin and an end.
  DataFormat data_format = DataFormat::kNCHW;
  KernelFormat kernel_format = KernelFormat::kOIHW;
  bool transposed = false;
  std::vector<std::int64_t> output_padding{0};  ///< Lengthens a transposed output at its end.
  std::optional<Shape> kernel_shape;            ///< If given, the weights are checked against it.

  /// Goes with int8 or uint8 weights and an int32 bias, or a float32 one if the input is float32.
  std::optional<Quantization> quantization;
};

struct ConvCost {
  std::int64_t multiply_adds = 0;  ///< By the definition, counting taps that read padding.
  std::int64_t parameters = 0;
};

/// One convolution with its weights packed, in floats or in 8-bit integers. It takes inputs of any
/// size, and any number of threads may run it at once.
class SWATH_EXPORT Conv {
 public:
  /// Copies the weights and the bias. `options.outputs` must be empty.
  explicit Conv(const Tensor& weights, const std::optional<Tensor>& bias = std::nullopt,
                const ConvForm& form = {}, const Options& options = {});

  Tensor run(const Tensor& input) const;

  /// Runs into a tensor of the output's type and shape, as `Model::run` does.
  void run(const Tensor& input, Tensor& output) const;

  /// The same convolution with other weights.
  Conv with_weights(const Tensor& weights, const std::optional<Tensor>& bias = std::nullopt) const;

  Shape output_shape(const Shape& input) const;

  /// For sizes that may be names. What depends on those comes as a formula, such as "time - 4".
  std::vector<TensorInfo::Size> symbolic_output_shape(
      const std::vector<TensorInfo::Size>& input) const;

  ConvCost cost(const Shape& input) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace swath
