// Conv and Pool. Each output pixel lists the input pixels that it reads, and then combines them.
#include <utility>
#include <vector>

#include "reference/families.h"
#include "reference/indexing.h"
#include "reference/integers.h"
#include "reference/reduction.h"
#include "reference/scalar.h"

namespace swath::reference {
namespace {

using ir::Conv;
using ir::Pool;

// An input pixel and the tap that meets it, each numbered in row-major order.
struct Tap {
  int64_t pixel = 0;
  int64_t index = 0;
};

struct Patch {
  std::vector<Tap> taps;     // Those inside the input.
  int64_t padded_count = 1;  // How many are inside the input or its padding.
};

// The part of the patch of `output` that lies along one axis of `size` inputs.
Patch patch_on_axis(const ir::WindowAxis& axis, int64_t size, int64_t output, bool transposed) {
  Patch patch{.padded_count = 0};
  for (int64_t tap = 0; tap < axis.taps; ++tap) {
    const int64_t shift = tap * axis.dilation - axis.pad_begin;
    if (transposed && (output - shift) % axis.stride != 0) continue;
    const int64_t input =
        transposed ? (output - shift) / axis.stride : output * axis.stride + shift;
    if (0 <= input && input < size) patch.taps.push_back({input, tap});
    if (input < size + axis.pad_end) ++patch.padded_count;
  }
  return patch;
}

class Patches {
 public:
  Patches(const ir::Window& window, const Shape& input, const Shape& output, bool transposed)
      : batch_size_(input.front()), partial_(window.size() + 1) {
    for (std::size_t i = 0; i < window.size(); ++i) {
      Axis axis{input[i + 1], window[i].taps, {}};
      const ir::WindowAxis resolved = window[i].resolved(axis.size);
      for (int64_t position = 0; position < output[i + 1]; ++position) {
        axis.patches.push_back(patch_on_axis(resolved, axis.size, position, transposed));
      }
      axes_.push_back(std::move(axis));
    }
  }

  // Calls `visit` with the patch of each output pixel, in row-major order.
  template <typename Visit>
  void for_each(const Visit& visit) {
    for (int64_t image = 0; image < batch_size_; ++image) {
      partial_[0].taps = {{image, 0}};
      extend(0, visit);
    }
  }

 private:
  struct Axis {
    int64_t size;
    int64_t taps;
    std::vector<Patch> patches;  // By the output's position.
  };

  // A patch is the Cartesian product of its parts on each axis.
  template <typename Visit>
  void extend(std::size_t depth, const Visit& visit) {
    const Patch& outer = partial_[depth];
    if (depth == axes_.size()) return visit(outer);
    const Axis& axis = axes_[depth];
    Patch& extended = partial_[depth + 1];
    for (const Patch& inner : axis.patches) {
      extended.padded_count = checked_multiply(outer.padded_count, inner.padded_count);
      extended.taps.clear();
      for (const Tap& a : outer.taps) {
        for (const Tap& b : inner.taps) {
          // The weights of a Conv bound its indices. A Pool's may wrap around, but go unread.
          const auto index = static_cast<std::uint64_t>(a.index) * axis.taps + b.index;
          extended.taps.push_back({a.pixel * axis.size + b.pixel, static_cast<int64_t>(index)});
        }
      }
      extend(depth + 1, visit);
    }
  }

  int64_t batch_size_;
  std::vector<Axis> axes_;
  std::vector<Patch> partial_;  // Entry i is the patch so far, over the batch and i spatial axes.
};

// `values` has as many equal parts as there are numbers.
void subtract_from_rows(std::vector<double>& values, const Tensor& numbers) {
  const std::vector<double> amounts = ir::widen<double>(numbers);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] -= amounts[i / (values.size() / amounts.size())];
}

Tensor pick_channels(const Tensor& data, std::span<const Range> picks) {
  std::vector<int64_t> channels;
  for (const Range run : picks) {
    for (int64_t channel = run.begin; channel < run.end; ++channel) channels.push_back(channel);
  }
  return picks.empty() ? data : take(data, data.rank() - 1, channels);
}

std::vector<double> convolve(const Conv& op, Tensors inputs, const Shape& shape) {
  const Tensor picked = pick_channels(inputs[Conv::kData], op.picks);
  const Shape& data_shape = picked.shape();
  std::vector<double> data = ir::widen<double>(picked);
  if (op.gated) apply_each({Function::kMultiply}, data, inputs.subspan(Conv::kGate), data_shape);
  std::vector<double> weights = ir::widen<double>(inputs[Conv::kWeights]);
  if (op.is_integer) {
    // Doubles hold these sums exactly.
    subtract_from_rows(data, inputs[Conv::kZeroPoints]);
    subtract_from_rows(weights, inputs[Conv::kWeightZeroPoints]);
  }
  const std::vector<double> bias = ir::widen<double>(inputs[Conv::kBias]);

  const AroundAxis layout(inputs[Conv::kWeights].shape(), 1);
  const int64_t filters = layout.outer;
  const int64_t group_channels = layout.size;
  const int64_t tap_count = layout.inner;
  // With the channels last, as in the data, both are read in order.
  weights =
      ir::View(Shape{filters, group_channels, tap_count}).transposed({{0, 2, 1}}).read(weights);
  std::vector<double> results;
  results.reserve(checked_product(shape));
  if (data.empty() || weights.empty()) {  // Their other axes may be vast.
    while (std::ssize(results) < checked_product(shape))
      results.insert(results.end(), bias.begin(), bias.end());
    return results;
  }
  Patches(op.window, data_shape, shape, op.transposed).for_each([&](const Patch& patch) {
    for (int64_t filter = 0; filter < filters; ++filter) {
      const int64_t first_channel = filter / (filters / op.groups) * group_channels;
      double sum = 0;
      for (const Tap& tap : patch.taps) {
        for (int64_t channel = 0; channel < group_channels; ++channel) {
          sum += data[tap.pixel * data_shape.back() + first_channel + channel] *
                 weights[(filter * tap_count + tap.index) * group_channels + channel];
        }
      }
      results.push_back(sum + bias[filter]);
    }
  });
  return results;
}

template <typename Wide>
Tensor pool(const Pool& op, const Tensor& input, const Shape& shape) {
  using Kind = ir::Reduce::Kind;
  const Reduction<Wide> reduction(op.kind == Pool::Kind::kMax ? Kind::kMax : Kind::kSum,
                                  input.dtype());
  const std::vector<Wide> data = ir::widen<Wide>(input);
  const int64_t channels = shape.back();
  std::vector<Wide> results;
  results.reserve(checked_product(shape));
  std::vector<Wide> values;
  Patches(op.window, input.shape(), shape, /*transposed=*/false).for_each([&](const Patch& patch) {
    int64_t divisor = 1;
    if (op.kind == Pool::Kind::kAverage) divisor = std::ssize(patch.taps);
    if (op.kind == Pool::Kind::kAverageWithPadding) divisor = patch.padded_count;
    for (int64_t channel = 0; channel < channels; ++channel) {
      values.clear();
      for (const Tap& tap : patch.taps) values.push_back(data[tap.pixel * channels + channel]);
      results.push_back(op.averaging
                            ? average(reduction(values), std::ssize(values), divisor, *op.averaging)
                            : reduction(values) / static_cast<Wide>(divisor));
    }
  });
  return ir::narrow(results, input.dtype(), shape);
}

}  // namespace

Tensor compute(const Conv& op, Tensors inputs, const Shape& shape) {
  std::vector<double> values = convolve(op, inputs, shape);
  if (op.is_integer) {
    std::vector<int64_t> sums(values.begin(), values.end());
    if (!op.requantization) return ir::narrow(sums, DType::kInt32, shape);
    for (int64_t i = 0; int64_t& sum : sums)
      sum = requantize(sum, *op.requantization, i++ % shape.back());
    return ir::narrow(sums, DType::kUInt8, shape);
  }
  Tensors operands = inputs.subspan(op.first_operand());
  for (const ir::Pointwise& step : op.epilogue) {
    apply_each(step, values, operands, shape);
    operands = operands.subspan(operand_count(step.function) - 1);
  }
  return ir::narrow(values, inputs[Conv::kData].dtype(), shape);
}

Tensor compute(const Pool& op, Tensors inputs, const Shape& shape) {
  return ir::visit_wide_type(inputs[0].dtype(), [&]<typename Wide>(std::type_identity<Wide>) {
    return pool<Wide>(op, inputs[0], shape);
  });
}

}  // namespace swath::reference
