#include "lower/conv/onednn.h"

#include <omp.h>

#include <numeric>
#include <oneapi/dnnl/dnnl.hpp>

#include "lower/geometry.h"
#include "lower/pointwise.h"
#include "lower/whole_stage.h"

namespace swath::lower {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;

constexpr auto kFloat = memory::data_type::f32;
constexpr int kMaxSpatialAxes = 3;

const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

// oneDNN takes its threads from OpenMP, both when it plans and when it runs.
class ScopedThreads {
 public:
  explicit ScopedThreads(int threads) { omp_set_num_threads(threads); }
  ~ScopedThreads() { omp_set_num_threads(before_); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;

 private:
  int before_ = omp_get_max_threads();
};

// oneDNN lists the channels second, wherever they lie.
memory::desc channels_last(Shape shape) {
  std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  constexpr std::array kTags{Tag::nwc, Tag::nhwc, Tag::ndhwc};
  return {shape, kFloat, kTags.at(shape.size() - 3)};
}

// Its groups have an axis of their own.
Shape grouped(Shape weights, int64_t groups) {
  if (groups == 1) return weights;
  weights[0] /= groups;
  weights.insert(weights.begin(), groups);
  return weights;
}

// Empty if oneDNN has no implementation.
template <typename Primitive>
dnnl::primitive_desc describe(dnnl::algorithm algorithm, const Geometry& geometry,
                              const Shape& weights) {
  memory::dims strides;
  memory::dims gaps;  // Its dilations count from zero.
  memory::dims begins;
  memory::dims ends;
  for (const ir::WindowAxis& axis : geometry.window) {
    strides.push_back(axis.stride);
    gaps.push_back(axis.dilation - 1);
    begins.push_back(axis.pad_begin);
    ends.push_back(axis.pad_end);
  }
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // So that runs may overlap.
  return typename Primitive::primitive_desc(
      cpu(), dnnl::prop_kind::forward_inference, algorithm, channels_last(geometry.input),
      {weights, kFloat, Tag::any}, {{geometry.output.back()}, kFloat, Tag::x},
      channels_last(geometry.output), strides, gaps, begins, ends, attributes,
      /*allow_empty=*/true);
}

class OneDnnConv final : public WholeStage {
 public:
  OneDnnConv(const Target& target, ir::Conv op, std::vector<Shape> inputs,
             const dnnl::primitive_desc& description, const Tensor& weights, const float* bias)
      : WholeStage(std::move(inputs)),
        target_(target),
        op_(std::move(op)),
        description_(description),
        primitive_(description),
        weights_(description.weights_desc(0), cpu()),
        bias_(description.weights_desc(1), cpu(), const_cast<float*>(bias)),
        depth_(weights.size() / description.dst_desc(0).get_dims()[1]) {
    Shape strides(weights.rank(), 1);
    std::exclusive_scan(weights.shape().rbegin(), weights.shape().rend(), strides.rbegin(),
                        int64_t{1}, std::multiplies());
    memory plain({weights.shape(), kFloat, strides}, cpu(), const_cast<void*>(weights.data()));
    dnnl::stream stream(cpu());
    dnnl::reorder(plain, weights_).execute(stream, plain, weights_);
    stream.wait();
  }

  std::string algorithm() const override { return "onednn"; }

  Work work(const Box& box) const override {
    const auto depth = static_cast<double>(depth_);
    return {.multiply_adds = target_.vectors_in(box) * depth,
            .flops = 2 * static_cast<double>(box.size()) * depth};
  }

  void reserve(const Box& /*box*/, Scratch& scratch) const override { take(scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const auto [scratchpad, gated] = take(scratch);
    View data = inputs[0];
    std::size_t next_input = 1;
    if (op_.gated) {
      data = {gated.data(), Layout::dense(input_shapes()[0])};
      apply_pointwise(target_, {Function::kMultiply}, Box(input_shapes()[0]), inputs[0],
                      inputs[next_input++], data);
    }

    const ScopedThreads threads(target_.onednn_threads);
    dnnl::stream stream(cpu());
    primitive_.execute(
        stream,
        {{DNNL_ARG_SRC, memory(description_.src_desc(0), cpu(), data.at({}))},
         {DNNL_ARG_WEIGHTS, weights_},
         {DNNL_ARG_BIAS, bias_},
         {DNNL_ARG_DST, memory(description_.dst_desc(0), cpu(), output.at({}))},
         {DNNL_ARG_SCRATCHPAD, memory(description_.scratchpad_desc(), cpu(), scratchpad.data())}});
    stream.wait();
    apply_epilogue(target_, op_.epilogue, box, inputs.subspan(next_input), output);
  }

 private:
  std::pair<std::span<std::byte>, std::span<float>> take(Scratch& scratch) const {
    return {
        scratch.take<std::byte>(static_cast<int64_t>(description_.scratchpad_desc().get_size())),
        scratch.take<float>(op_.gated ? checked_product(input_shapes()[0]) : 0)};
  }

  const Target& target_;
  ir::Conv op_;
  dnnl::primitive_desc description_;
  dnnl::primitive primitive_;
  memory weights_;
  memory bias_;
  int64_t depth_;
};

}  // namespace

bool has_onednn() { return true; }

std::unique_ptr<Stage> make_onednn_conv(const Target& target, const ir::Conv& op,
                                        const Tensor& weights, const float* bias,
                                        std::span<const Shape> inputs, const Shape& output) {
  if (op.window.empty() || op.window.size() > kMaxSpatialAxes) return nullptr;
  const ScopedThreads threads(target.onednn_threads);
  const Geometry geometry = Geometry::of(inputs[0], output, op.window, op.groups);
  const Shape shape = grouped(weights.shape(), op.groups);
  const dnnl::primitive_desc description =
      op.transposed ? describe<dnnl::deconvolution_forward>(dnnl::algorithm::deconvolution_direct,
                                                            geometry, shape)
                    : describe<dnnl::convolution_forward>(dnnl::algorithm::convolution_direct,
                                                          geometry, shape);
  if (!description) return nullptr;
  std::vector<Shape> shapes(inputs.begin(), inputs.end());
  shapes.erase(shapes.begin() + ir::Conv::kWeights, shapes.begin() + ir::Conv::kGate);
  return std::make_unique<OneDnnConv>(target, op, std::move(shapes), description,
                                      weights.reshaped(shape), bias);
}

}  // namespace swath::lower
