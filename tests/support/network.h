// Builds float32 networks with random weights, in the form that importers give them: data is
// channels-first, and each window lies between a pair of transposes.
#pragma once

#include <vector>

#include "ir/builder.h"
#include "support/tensors.h"

namespace swath::testing {

class Network : public ir::Builder {
 public:
  using Value = ir::Value;

  explicit Network(Random& random) : random_(random) {}

  // A symbol that stands for `size` in `random_inputs`.
  ir::Dim symbol(std::string name, int64_t size);

  int64_t evaluate(const ir::Dim& size) const { return size.evaluate(symbols_); }
  int64_t size(Value x, int axis) const { return evaluate(shape(x)[axis]); }
  int64_t channels(Value x) const { return size(x, 1); }
  int spatial_rank(Value x) const { return rank(x) - 2; }

  Value float_input(std::string name, ir::Dims shape);
  std::vector<Tensor> random_inputs();

  Value number(double element) { return scalar(DType::kFloat32, element); }
  Value random_constant(Shape shape, float low = -1, float high = 1);

  // A constant with one element for each channel of `x`.
  Value per_channel(Value x, float low = -1, float high = 1);

  // Weights that keep the size of their input, for sums of `terms` products.
  Value random_weights(Shape shape, int64_t terms);

  Value conv(Value x, int64_t filters, const ir::Conv& op);
  Value conv(Value x, const ir::Conv& op, Value weights, Value bias);

  // With `taps` on every axis, and the padding that keeps its size.
  Value conv(Value x, int64_t filters, int64_t taps = 1, int64_t groups = 1);

  Value pool(Value x, const ir::Pool& op);
  Value global_average(Value x);
  Value batch_norm(Value x);
  Value clamp(Value x, double low, double high);
  Value relu(Value x);

  // Adds `begin` and `end` elements to each spatial axis.
  Value pad(Value x, int64_t begin, int64_t end, ir::Pad::Mode mode = ir::Pad::Mode::kConstant,
            double value = 0);

  // Over the last axis.
  Value linear(Value x, int64_t outputs);
  Value layer_norm(Value x, double epsilon);

  Value group_norm(Value x, int64_t groups, double epsilon);
  Value shuffle_channels(Value x, int64_t groups);

  // Doubles every spatial axis, as PyTorch's pixel shuffle does.
  Value depth_to_space(Value x);

 private:
  Random& random_;
  std::vector<int64_t> symbols_;
};

// `taps` on each of `rank` axes, with the padding that keeps their size at a stride of one.
ir::Window same_window(int rank, int64_t taps, int64_t stride = 1);

}  // namespace swath::testing
