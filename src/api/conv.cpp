#include "swath/conv.h"

#include <map>
#include <mutex>

#include "api/arguments.h"
#include "api/graph_engine.h"
#include "api/options.h"
#include "base/errors.h"
#include "import/convolution.h"

namespace swath {
namespace {

// Convolutions come by the dozen and go quickly, so those with one count of threads share them.
// The pools are never destroyed: a forked child could not join their workers.
std::shared_ptr<platform::ThreadPool> shared_pool(int threads) {
  static std::mutex mutex;
  static auto& pools = *new std::map<int, std::shared_ptr<platform::ThreadPool>>;
  const std::scoped_lock lock(mutex);
  if (!pools[threads]) pools[threads] = std::make_shared<platform::ThreadPool>(threads);
  return pools[threads];
}

// A constant whose elements are never read.
ir::Constant outline_of(const Tensor& tensor) { return {tensor.dtype(), tensor.shape(), nullptr}; }

}  // namespace

struct Conv::State {
  ConvForm form;
  Options options;
  ir::Constant weights;  // Only the outlines.
  std::optional<ir::Constant> bias;
  Model model;
};

Conv::Conv(const Tensor& weights, const std::optional<Tensor>& bias, const ConvForm& form,
           const Options& options) {
  if (!options.outputs.empty()) throw bad_argument("a convolution has no outputs to choose from");
  ir::Builder builder;
  blaming_the_caller([&] {
    const ir::Constant kernel(weights);
    const import::Operand x(builder, builder.input("x", import::input_type(builder, kernel, form)));
    const auto added = bias ? std::optional(ir::Constant(*bias)) : std::nullopt;
    builder.output("y", import::convolve(x, kernel, added, form).value());
  });
  Model model(std::make_shared<GraphEngine>(builder.graph(), target_for(options),
                                            shared_pool(thread_count(options))));
  state_ = std::make_shared<const State>(
      State{form, options, outline_of(weights),
            bias ? std::optional(outline_of(*bias)) : std::nullopt, std::move(model)});
}

Tensor Conv::run(const Tensor& input) const { return state_->model.run(input).front(); }

void Conv::run(const Tensor& input, Tensor& output) const {
  state_->model.run({&input, 1}, {&output, 1});
}

Conv Conv::with_weights(const Tensor& weights, const std::optional<Tensor>& bias) const {
  return Conv(weights, bias, state_->form, state_->options);
}

std::vector<TensorInfo::Size> Conv::symbolic_output_shape(
    const std::vector<TensorInfo::Size>& input) const {
  return blaming_the_caller([&] {
    ir::Builder builder;
    const ir::Type type{state_->model.inputs().front().dtype, dims_of(builder, input)};
    const import::Operand x(builder, builder.input("x", type));
    return describe(import::convolve(x, state_->weights, state_->bias, state_->form).shape());
  });
}

Shape Conv::output_shape(const Shape& input) const {
  Shape shape;
  for (const TensorInfo::Size& size : symbolic_output_shape({input.begin(), input.end()})) {
    shape.push_back(std::get<int64_t>(size));
  }
  return shape;
}

ConvCost Conv::cost(const Shape& input) const {
  // Each output meets one filter, or in the transposed form each input does.
  const Shape output = output_shape(input);
  const Shape& shape = state_->weights.shape();
  const int64_t weights = checked_product(shape);
  const int64_t filters =
      state_->form.kernel_format == KernelFormat::kHWIO ? shape.back() : shape[0];
  const int64_t elements = checked_product(state_->form.transposed ? input : output);
  return {.multiply_adds = filters == 0 ? 0 : checked_multiply(elements, weights / filters),
          .parameters = weights + (state_->bias ? state_->bias->shape()[0] : 0)};
}

}  // namespace swath
