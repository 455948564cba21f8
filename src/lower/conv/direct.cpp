#include "lower/conv/direct.h"

#include <optional>

#include "lower/conv/block_product.h"
#include "lower/conv/offsets.h"
#include "lower/conv/zones.h"
#include "lower/copy.h"
#include "lower/cost_model.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

// Each channel of a planar input takes a cache line of its own, so only a few are read as planes.
constexpr int64_t kMaxPlanarChannels = 8;

// Runs of fewer pixels than this would each make a pass over the weights for little. They are
// computed side by side, and copied to their places.
constexpr int64_t kShortRun = 48;

// Holds `box` with the channels where `source` has them, so that rows are copied whole.
Layout holding_like(const Box& box, const Layout& source) {
  if (source.has_adjacent_channels()) return Layout::holding(box);
  Layout layout = Layout::holding(box.pixels());
  const int64_t plane = box.pixels().size();
  layout.strides[layout.rank++] = plane;
  layout.offset -= box.channels().begin * plane;
  return layout;
}

bool is_padded(const Geometry& geometry, const Box& box) {
  return geometry.reach(box) != geometry.footprint(box);
}

class DirectConv final : public ConvAlgorithm {
 public:
  DirectConv(const Target& target, Geometry geometry, const Filters& filters, ConvMethod method,
             const NarrowProduct* narrow)
      : target_(target),
        geometry_(std::move(geometry)),
        taps_(geometry_.taps()),
        filters_(filters),
        product_(target, filters, method == ConvMethod::kSkipZeros),
        narrow_(method == ConvMethod::kNarrow ? narrow : nullptr),
        method_(method) {
    if (method == ConvMethod::kSkipPadding) zones_.emplace(geometry_);
    pads_ = !zones_ && is_padded(geometry_, Box(geometry_.output));
  }

  std::string name() const override {
    if (method_ == ConvMethod::kDirect) return "direct";
    if (narrow_ != nullptr) return "direct, narrow";
    return zones_ ? "direct, skipping padding" : "direct, skipping zeros";
  }

  Box footprint(const Box& box) const override { return geometry_.footprint(box); }

  bool accepts_data(const Layout& layout) const override {
    return layout.has_adjacent_channels() || takes_planes();
  }

  int64_t grain(int axis) const override {
    if (axis != geometry_.channel_axis()) return 1;
    return geometry_.groups == 1 ? target_.panel_width() : geometry_.filters();
  }

  Work work(const Box& box) const override {
    const int64_t pixels = box.pixels().size();
    Work work = narrow_ != nullptr ? narrow_->work(pixels, box.channels())
                                   : product_.work(pixels, box.channels(), share_inside());
    if (zones_) {
      work = work_by_zones(box, work.weight_bytes);
    } else if (pads_ && is_padded(geometry_, box)) {
      work += copy_work(target_, geometry_.reach(box));
    }
    work.flops = geometry_.flops(box);
    return work;
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, const ConvOperands& given, Scratch scratch) const override {
    Memory memory = take(box, scratch);
    ConvOperands operands = given;
    // The dot would jump between planes, and wait for each of their lines. A copy streams them in.
    if ((pads_ && is_padded(geometry_, box)) || !given.data.layout.has_adjacent_channels()) {
      const Box reach = geometry_.reach(box);
      operands.data = {memory.padded.data(), holding_like(reach, given.data.layout)};
      copy_padded(target_, reach, Box(geometry_.input), given.data, operands.data, 0);
    }
    list_depth(geometry_, taps_, operands.data.layout, memory.depth);
    if (narrow_ != nullptr) {
      const std::size_t count = memory.depth.size() / kernels::kNarrowDepth;
      for (std::size_t i = 0; i < count; ++i)
        memory.depth[i] = memory.depth[i * kernels::kNarrowDepth];
      memory.depth = memory.depth.first(count);
    }

    if (!zones_) return multiply(box, std::array{Range{0, filters_.depth()}}, operands, memory);
    zones_->for_each(box, [&](const Box& zone, const Box& taps) {
      multiply(zone, list_parts(taps, memory.parts), operands, memory);
    });
  }

 private:
  struct Memory {
    std::span<int64_t> pixels;
    std::span<int64_t> depth;
    std::span<Range> parts;
    std::span<float> padded;
    BlockProduct::Memory product;
    std::span<float> gathered;
  };

  Memory take(const Box& box, Scratch& scratch) const {
    const int column_axis = geometry_.column_axis();
    const Box narrow = box.with(column_axis, {0, std::min(kShortRun, box[column_axis].size())});
    return {scratch.take<int64_t>(box.pixels().size()),
            scratch.take<int64_t>(filters_.depth()),
            scratch.take<Range>(zones_ ? taps_.pixels().size() + 1 : 0),
            scratch.take<float>(pads_ || takes_planes() ? geometry_.reach(box).size() : 0),
            product_.take(scratch),
            scratch.take<float>(narrow.size())};
  }

  bool takes_planes() const {
    return method_ != ConvMethod::kSkipZeros && narrow_ == nullptr && geometry_.rank() > 2 &&
           geometry_.input.back() <= kMaxPlanarChannels;
  }

  // Computes `box` from these parts of the depth.
  void multiply(const Box& box, std::span<const Range> parts, const ConvOperands& operands,
                const Memory& memory) const {
    // A run of pixels is evenly spaced in both the output and the residual.
    Loops<2> runs(box.pixels(), {&operands.output.layout, &operands.residual.layout});
    const auto run = runs.take_innermost();
    if (runs.count() > 0 && run.size < kShortRun) {
      ConvOperands gathered = operands;
      gathered.output = {memory.gathered.data(), Layout::holding(box)};
      if (operands.residual.data != nullptr) {
        copy_box(target_, box, operands.residual, gathered.output);
        gathered.residual = gathered.output;
      }
      multiply(box, parts, gathered, memory);
      return copy_box(target_, box, gathered.output, operands.output);
    }

    const View& data = operands.data;
    list_pixels(geometry_, box, data.layout, memory.pixels);
    std::span<const int64_t> pixels = memory.pixels;
    runs.for_each([&](const auto& offsets) {
      const BlockProduct::Operands part{
          .input = {data.floats(), pixels.first(run.size), memory.depth},
          .parts = parts,
          .group_stride = geometry_.channels() * data.layout.channel_stride(),
          .outputs = box.channels(),
          .bias = operands.bias,
          .output = operands.output.floats() + offsets[0],
          .output_stride = run.strides[0],
          .finish = operands.finish(offsets[1], run.strides[1])};
      if (narrow_ != nullptr) {
        narrow_->run(part, *memory.product.lookahead);
      } else {
        product_.run(part, memory.product);
      }
      pixels = pixels.subspan(run.size);
    });
  }

  // The parts of the depth that these taps take, of which there is at least one.
  std::span<const Range> list_parts(const Box& taps, std::span<Range> parts) const {
    const Layout all = Layout::holding(taps_);
    const Range columns = taps[taps.rank() - 1];
    std::size_t count = 0;
    parts[0] = {};
    if (taps.size() == 0) return parts.first(1);
    taps.pixels().for_each_index([&](const Index& row) {
      const int64_t first = all.offset_of(row);
      parts[count++] = {(first + columns.begin) * geometry_.channels(),
                        (first + columns.end) * geometry_.channels()};
    });
    return parts.first(count);
  }

  Work work_by_zones(const Box& box, double weight_bytes) const {
    Work work{.weight_bytes = weight_bytes, .weight_passes = 0};
    zones_->for_each(box, [&](const Box& zone, const Box& taps) {
      // Fewer pixels wait for their weights as long as this many would take.
      constexpr int64_t kPixelsInWait = 3;
      const Work all =
          product_.work(std::max(kPixelsInWait, zone.pixels().size()), zone.channels(), 1);
      const double share = static_cast<double>(taps.size()) / static_cast<double>(taps_.size());
      work.multiply_adds += share * all.multiply_adds;
      work.moves += all.moves * static_cast<double>(taps.pixels().size());
      work.calls += all.calls + CostModel::kCallsPerBox;
      work.weight_passes += share * all.weight_passes;
    });
    return work;
  }

  // The share of all taps that read no padding, roughly.
  double share_inside() const {
    double share = 1;
    for (int axis = 1; axis < geometry_.channel_axis(); ++axis) {
      const ir::WindowAxis& window = geometry_.along(axis);
      const int64_t outputs = geometry_.output[axis];
      const Range inputs{0, geometry_.input[axis]};
      const int64_t missing = 2 * window.taps - window.taps_inside(0, inputs).size() -
                              window.taps_inside(outputs - 1, inputs).size();
      share *= std::max(
          0.5, 1 - static_cast<double>(missing) / static_cast<double>(outputs * window.taps));
    }
    return share;
  }

  const Target& target_;
  Geometry geometry_;
  Box taps_;
  const Filters& filters_;
  BlockProduct product_;
  const NarrowProduct* narrow_;
  ConvMethod method_;
  std::optional<Zones> zones_;  // Only if padding is skipped.
  bool pads_ = false;           // Whether any box needs a padded copy.
};

}  // namespace

bool suits_direct(const Target& target, const Geometry& geometry, const Filters& filters,
                  ConvMethod method) {
  if (method == ConvMethod::kDirect) return true;
  if (method == ConvMethod::kNarrow) return NarrowProduct::suits(target, filters);
  if (!filters.are_finite()) return false;  // Zero times infinity must give NaN.
  if (method == ConvMethod::kSkipZeros) return BlockProduct::can_skip_zeros(target, filters);
  return filters.depth() > 0 && is_padded(geometry, Box(geometry.output));
}

std::unique_ptr<ConvAlgorithm> make_direct(const Target& target, const Geometry& geometry,
                                           const Filters& filters, ConvMethod method,
                                           const NarrowProduct* narrow) {
  return std::make_unique<DirectConv>(target, geometry, filters, method, narrow);
}

}  // namespace swath::lower
