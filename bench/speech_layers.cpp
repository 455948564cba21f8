// Times speech layers through swath::Conv beside oneDNN, on one thread.
//
// oneDNN is called directly, with packed weights. It gets the faster of channels-last data and the
// layout of its own choice, and is not charged for converting to that.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <oneapi/dnnl/dnnl.hpp>
#include <random>

#include "swath/conv.h"

namespace {

using dnnl::memory;
using swath::Shape;
using swath::Tensor;
using Tag = memory::format_tag;

struct Layer {
  int64_t channels;
  int64_t filters;
  Shape map;
  Shape taps;
  int64_t dilation = 1;
  int64_t stride = 1;
};

// Each time-delay layer gives as many frames as are listed, whatever it must read for them.
std::vector<Layer> layers() {
  const std::vector<Layer> delays{{40, 128, {}, {5}},     {40, 512, {}, {5}},
                                  {64, 64, {}, {3}, 8},   {128, 128, {}, {2}, 4},
                                  {128, 128, {}, {3}, 2}, {256, 256, {}, {3}, 1, 3},
                                  {256, 256, {}, {4}},    {512, 512, {}, {2}, 3, 3},
                                  {512, 512, {}, {3}, 3}, {512, 256, {}, {5}}};
  std::vector<Layer> all;
  for (Layer layer : delays) {
    for (const int64_t frames : {8, 32, 100, 300}) {
      layer.map = {(frames - 1) * layer.stride + (layer.taps[0] - 1) * layer.dilation + 1};
      all.push_back(layer);
    }
  }
  all.push_back({1, 64, {49, 10}, {10, 4}, 1, 2});
  all.push_back({1, 64, {49, 10}, {10, 4}});
  all.push_back({1, 64, {98, 40}, {20, 8}});
  all.push_back({64, 64, {25, 5}, {3, 3}});
  return all;
}

Shape joined(Shape head, const Shape& middle, const Shape& tail = {}) {
  head.insert(head.end(), middle.begin(), middle.end());
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

Tensor noise(const Shape& shape) {
  Tensor tensor(swath::DType::kFloat32, shape);
  std::mt19937 random(tensor.size());
  std::ranges::generate(tensor.values<float>(),
                        [&] { return std::normal_distribution<float>()(random); });
  return tensor;
}

class Peer {
 public:
  Peer(const Layer& layer, Tensor x, Tensor w, const Shape& y, bool is_channels_last) {
    const std::size_t rank = layer.map.size();
    const Tag last = rank == 1 ? Tag::nwc : Tag::nhwc;
    const Tag data = is_channels_last ? last : Tag::any;
    const Shape source = joined({1, layer.channels}, layer.map);
    const Shape result = joined({1, layer.filters}, {y.begin() + 1, y.end() - 1});
    const dnnl::convolution_forward::primitive_desc description(
        engine_, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto,
        describe(source, data), describe(w.shape(), Tag::any), describe(result, data),
        Shape(rank, layer.stride), Shape(rank, layer.dilation - 1), Shape(rank), Shape(rank));
    primitive_ = dnnl::convolution_forward(description);
    plain_result_ = describe(result, last);
    arguments_ = {
        {DNNL_ARG_SRC,
         converted({describe(source, last), engine_, x.data()}, description.src_desc())},
        {DNNL_ARG_WEIGHTS,
         converted({describe(w.shape(), rank == 1 ? Tag::oiw : Tag::oihw), engine_, w.data()},
                   description.weights_desc())},
        {DNNL_ARG_DST, {description.dst_desc(), engine_}}};
  }

  void run() { primitive_.execute(stream_, arguments_); }

  double relative_error_of(std::span<const float> other) {
    const memory result = converted(arguments_.at(DNNL_ARG_DST), plain_result_);
    const auto* own = static_cast<const float*>(result.get_data_handle());
    double error = 0;
    double norm = 0;
    for (const float value : other) {
      error += std::pow(value - *own, 2);
      norm += std::pow(*own++, 2);
    }
    return std::sqrt(error / norm);
  }

 private:
  static memory::desc describe(const Shape& shape, Tag tag) {
    return {shape, memory::data_type::f32, tag};
  }

  memory converted(memory from, const memory::desc& layout) {
    memory to(layout, engine_);
    dnnl::reorder(from, to).execute(stream_, from, to);
    stream_.wait();
    return to;
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::primitive primitive_;
  memory::desc plain_result_;
  std::unordered_map<int, memory> arguments_;
};

// For each contender, the least of its medians over alternating rounds, in microseconds.
std::vector<double> race(const std::vector<std::function<void()>>& contenders) {
  using Clock = std::chrono::steady_clock;
  constexpr int kRounds = 5;
  constexpr auto kRoundTime = std::chrono::milliseconds(20);
  std::vector<double> best(contenders.size(), INFINITY);
  for (std::size_t turn = 0; turn < kRounds * contenders.size(); ++turn) {
    const std::size_t index = turn % contenders.size();
    std::vector<double> times;
    for (const auto end = Clock::now() + kRoundTime; Clock::now() < end;) {
      const auto start = Clock::now();
      contenders[index]();
      times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    }
    std::ranges::sort(times);
    best[index] = std::min(best[index], times[times.size() / 2]);
  }
  return best;
}

}  // namespace

int main() {
  omp_set_num_threads(1);
  fmt::print(
      "| channels | map | taps | dilation | stride | swath, us | oneDNN, us | ratio | difference "
      "|\n");
  fmt::print("|---|---|---|---|---|---:|---:|---:|---:|\n");
  std::vector<double> ratios;
  for (const Layer& layer : layers()) {
    const Tensor x = noise(joined({1}, layer.map, {layer.channels}));
    const Tensor w = noise(joined({layer.filters, layer.channels}, layer.taps));
    const swath::Conv conv(w, std::nullopt,
                           {.strides = {layer.stride},
                            .dilations = {layer.dilation},
                            .data_format = swath::DataFormat::kNHWC},
                           {.threads = 1});
    Tensor y = conv.run(x);
    Peer plain(layer, x, w, y.shape(), true);
    Peer blocked(layer, x, w, y.shape(), false);
    const std::vector<double> times =
        race({[&] { conv.run(x, y); }, [&] { plain.run(); }, [&] { blocked.run(); }});
    const double peer = std::min(times[1], times[2]);
    ratios.push_back(peer / times[0]);
    fmt::print("| {} to {} | {} | {} | {} | {} | {:.2f} | {:.2f} | {:.2f}x | {:.0e} |\n",
               layer.channels, layer.filters, fmt::join(layer.map, "x"), fmt::join(layer.taps, "x"),
               layer.dilation, layer.stride, times[0], peer, ratios.back(),
               plain.relative_error_of(y.values<float>()));
  }
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  fmt::print("\nMean {:.2f}x, worst {:.2f}x\n", std::exp(logs / static_cast<double>(ratios.size())),
             std::ranges::min(ratios));
}
