#include "lower/bytes/product.h"

#include <utility>

#include "lower/conv/offsets.h"
#include "lower/copy.h"
#include "lower/cost_model.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

using kernels::Byte;
using kernels::kWordBytes;

// Scaling and packing a vector of sums.
constexpr double kMovesToFinish = 2;

class WordAlgorithm : public ConvAlgorithm {
 public:
  WordAlgorithm(const Target& target, Geometry geometry, const WordFilters& filters)
      : target_(target), geometry_(std::move(geometry)), filters_(filters) {}

  Box footprint(const Box& box) const override { return geometry_.footprint(box); }

  int64_t grain(int axis) const override {
    if (axis != geometry_.channel_axis()) return 1;
    return panels().sizes().groups == 1 ? target_.panel_width() : geometry_.filters();
  }

 protected:
  const Target& target() const { return target_; }
  const Geometry& geometry() const { return geometry_; }
  const WordFilters& filters() const { return filters_; }
  const WordOrder& order() const { return filters_.weights().order(); }
  const Filters& panels() const { return filters_.weights().filters(); }

  Work product_work(const Box& box, int64_t block_pixels) const {
    const auto pixels = static_cast<double>(box.pixels().size());
    const auto vectors = static_cast<double>(panels().vectors_for(box.channels()));
    const auto words = static_cast<double>(order().words());
    const double blocks = std::ceil(pixels / static_cast<double>(block_pixels));
    return {.multiply_adds = pixels * vectors * words,
            .moves = pixels * vectors * kMovesToFinish,
            .calls = blocks * std::ceil(vectors / target_.kernels.panel_vectors),
            .weight_bytes = vectors * words * static_cast<double>(target_.lanes() * kWordBytes),
            .weight_passes = blocks,
            .flops = geometry_.flops(box)};
  }

  // Calls `visit(pixels, first output, stride)` for each run of `box`'s pixels that is evenly
  // spaced in the output.
  template <typename Visit>
  static void for_each_run(const Box& box, const View& output, const Visit& visit) {
    Loops<1> runs(box.pixels(), {&output.layout});
    const auto run = runs.take_innermost();
    int64_t first = 0;
    runs.for_each([&](const auto& offsets) {
      visit(Range{first, first + run.size}, offsets[0], run.strides[0]);
      first += run.size;
    });
  }

  static void* address(const kernels::WordDotArgs& args, const View& output, int64_t offset) {
    return output.as<Byte>() + offset * args.finish->output_bytes();
  }

 private:
  const Target& target_;
  Geometry geometry_;
  const WordFilters& filters_;
};

// Reads the input in place if that is whole words with no padding, and otherwise a copy.
class DenseWords final : public WordAlgorithm {
 public:
  using WordAlgorithm::WordAlgorithm;

  std::string name() const override { return has_pairs() ? "integer, 16-bit" : "integer"; }
  bool accepts_data(const Layout& layout) const override {
    return layout.has_adjacent_channels() || geometry().input.back() < kWordBytes;
  }

  Work work(const Box& box) const override {
    Work work = product_work(box, kBlockPixels);
    const Box reach = geometry().reach(box);
    if (has_pairs() || reach != footprint(box)) work += copy_work<Byte>(target(), reach);
    return work;
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    const View data = prepare(box, operands, memory);
    Layout in_bytes = data.layout;
    for (int64_t& stride : in_bytes.strides) stride *= element_bytes();
    in_bytes.offset *= element_bytes();
    list_pixels(geometry(), box, in_bytes, memory.pixels);
    list_words(in_bytes, memory.words);
    const std::int32_t* const bias = filters().bias_for(operands.zero_point, memory.bias);

    for_each_run(box, operands.output, [&](Range run, int64_t first_output, int64_t stride) {
      const int64_t blocks = ceil_div(run.size(), kBlockPixels);
      for (int64_t block = 0; block < blocks; ++block) {
        const Range pixels = run.part(block, blocks, kPixelGrain);
        panels().for_each_panel(box.channels(), [&](const Filters::Panel& panel) {
          const int64_t size = panels().depth() * panel.pitch;
          kernels::WordDotArgs args = filters().args_for(panel, bias);
          args.input = data.as<Byte>() + panel.group * geometry().channels() * element_bytes();
          args.row_offsets = memory.pixels.subspan(pixels.begin, pixels.size());
          args.depth_offsets = memory.words;
          args.output =
              address(args, operands.output,
                      first_output + (pixels.begin - run.begin) * stride + panel.outputs.begin);
          args.output_stride = stride;
          args.upcoming =
              panels().upcoming(panel.weights + size, size, pixels.size(), *scratch.lookahead());
          filters().product().dot(args);
        });
      }
    });
  }

 private:
  static constexpr int64_t kBlockPixels = 216;
  static constexpr int64_t kPixelGrain = 24;  // A multiple of every tile's height.

  struct Memory {
    std::span<int64_t> pixels;
    std::span<int64_t> words;
    std::span<std::int32_t> bias;
    std::span<Byte> padded;
    std::span<std::int16_t> widened;
  };

  bool has_pairs() const { return order().per_word == 2; }
  int64_t element_bytes() const { return has_pairs() ? 2 : 1; }

  // A run's last word may reach past its inputs, where its weights are zeros.
  Memory take(const Box& box, Scratch& scratch) const {
    const int64_t inputs = geometry().reach(box).size() + kWordBytes;
    return {scratch.take<int64_t>(box.pixels().size()), scratch.take<int64_t>(order().words()),
            filters().take_bias(scratch), scratch.take<Byte>(inputs),
            scratch.take<std::int16_t>(has_pairs() ? inputs : 0)};
  }

  View prepare(const Box& box, const ConvOperands& operands, const Memory& memory) const {
    const Box reach = geometry().reach(box);
    View data = operands.data;
    const bool has_whole_runs =
        order().run_length == geometry().channels() ||
        data.layout.strides[geometry().column_axis()] == geometry().channels();
    const bool is_ready = has_pairs() || (has_whole_runs && order().run_length % kWordBytes == 0);
    if (!is_ready || reach != footprint(box) || !data.layout.has_adjacent_channels()) {
      data = {memory.padded.data(), Layout::holding(reach)};
      copy_padded<Byte>(target(), reach, Box(geometry().input), operands.data, data,
                        operands.zero_point);
    }
    if (!has_pairs()) return data;
    const View widened{memory.widened.data(), Layout::holding(reach)};
    convert_box(target().kernels.bytes.widen, {}, reach, data, 1, widened, 2);
    return widened;
  }

  void list_words(const Layout& data, std::span<int64_t> offsets) const {
    Box runs = geometry().taps();
    if (order().run_length > geometry().channels()) runs[geometry().column_axis()] = {0, 1};
    list_runs(geometry(), runs, data, order().words_per_run(), kWordBytes, offsets);
  }
};

// Gathers a word from the rows under the window for each column and channel, a block at a time so
// that these stay in the L1 cache. The words of a column then serve each output that it is under.
class DepthwiseWords final : public WordAlgorithm {
 public:
  DepthwiseWords(const Target& target, const Geometry& geometry, const WordFilters& filters)
      : WordAlgorithm(target, geometry, filters),
        window_(geometry.along(geometry.column_axis())),
        tap_rows_(geometry.taps().pixels()),
        pitch_(std::min(target.panel_width(), round_up(geometry.output.back(), target.lanes())) *
               kWordBytes),
        // Half of the cache leaves room for what streams through it.
        room_(std::max(window_.span(),
                       target.caches.level1 / 2 / (pitch_ * order().words_per_run()))) {}

  std::string name() const override { return "integer depthwise"; }

  Work work(const Box& box) const override {
    Work work = product_work(box, room_);
    work.moves +=
        work.multiply_adds / 2 + 2 * target().vectors_in(box) *
                                     static_cast<double>(order().words_per_run() * window_.stride);
    work.calls *= 2;
    return work;
  }

  void reserve(const Box& /*box*/, Scratch& scratch) const override { take(scratch); }

  void run(const Box& box, const ConvOperands& operands, Scratch scratch) const override {
    const Memory memory = take(scratch);
    const std::int32_t* const bias = filters().bias_for(operands.zero_point, memory.bias);
    const int axis = geometry().column_axis();
    const int64_t widest = (room_ - window_.span()) / window_.stride + 1;
    const int64_t strips = ceil_div(box[axis].size(), widest);
    for (int64_t strip = 0; strip < strips; ++strip) {
      const Range columns = box[axis].part(strip, strips);
      const int64_t height = room_ / window_.footprint(columns).size();
      const Range rows = box[axis - 1];
      const int64_t blocks = ceil_div(rows.size(), height);
      box.pixels().pixels().pixels().for_each_index([&](const Index& outer) {
        Box block = box.with(axis, columns);
        for (int before = 0; before < axis - 1; ++before)
          block[before] = {outer[before], outer[before] + 1};
        for (int64_t i = 0; i < blocks; ++i)
          run_block(block.with(axis - 1, rows.part(i, blocks)), operands, bias, memory);
      });
    }
  }

 private:
  using Line = kernels::InterleaveArgs::Line;

  struct Memory {
    std::span<Byte> words;
    std::span<Line> lines;
    std::span<int64_t> pixels;
    std::span<int64_t> depth;
    std::span<std::int32_t> bias;
  };

  Memory take(Scratch& scratch) const {
    const int64_t columns = room_ * order().words_per_run();
    return {scratch.take<Byte>(columns * pitch_ + target().panel_width() * kWordBytes),
            scratch.take<Line>(columns), scratch.take<int64_t>(room_),
            scratch.take<int64_t>(order().words()), filters().take_bias(scratch)};
  }

  // A pair's two bytes are each followed by a zero, which makes them int16.
  std::span<const Line> list_lines(const Box& block, const Layout& data,
                                   std::span<Line> lines) const {
    using Args = kernels::InterleaveArgs;
    Line* next = lines.data();
    block.pixels().pixels().for_each_index([&](const Index& position) {
      std::fill_n(next, order().words_per_run(),
                  Line{Args::kZeros, Args::kZeros, Args::kZeros, Args::kZeros});
      int64_t byte = 0;
      tap_rows_.for_each_index([&](const Index& tap) {
        Index source{position[0]};
        bool is_inside = true;
        for (int axis = 1; axis < geometry().column_axis(); ++axis) {
          source[axis] = geometry().along(axis).position(position[axis], tap[axis]);
          is_inside = is_inside && Range{0, geometry().input[axis]}.contains(source[axis]);
        }
        next[byte / kWordBytes][byte % kWordBytes] =
            is_inside ? data.offset_of(source) : Args::kPadding;
        byte += order().per_word == 2 ? 2 : 1;
      });
      next += order().words_per_run();
    });
    return {lines.data(), next};
  }

  void run_block(const Box& block, const ConvOperands& operands, const std::int32_t* bias,
                 const Memory& memory) const {
    const int axis = geometry().column_axis();
    const Range columns = window_.footprint(block[axis]);
    const int64_t line_bytes = columns.size() * pitch_;
    int64_t* next = memory.pixels.data();
    for (int64_t row = 0; row < block[axis - 1].size(); ++row) {
      for (int64_t column = 0; column < block[axis].size(); ++column) {
        *next++ = row * order().words_per_run() * line_bytes + column * window_.stride * pitch_;
      }
    }
    next = memory.depth.data();
    for (int64_t line = 0; line < order().words_per_run(); ++line) {
      for (int64_t tap = 0; tap < window_.taps; ++tap)
        *next++ = line * line_bytes + tap * window_.dilation * pitch_;
    }
    kernels::InterleaveArgs gather{.input_stride = operands.data.layout.strides[axis],
                                   .lines = list_lines(block, operands.data.layout, memory.lines),
                                   .columns = columns,
                                   .valid = {0, geometry().input[axis]},
                                   .padding = static_cast<Byte>(operands.zero_point),
                                   .output = memory.words.data(),
                                   .output_stride = pitch_};
    Loops<1> runs(block.pixels(), {&operands.output.layout});
    const auto run = runs.take_innermost();
    panels().for_each_panel(block.channels(), [&](const Filters::Panel& panel) {
      gather.input = operands.data.as<Byte>() + panel.outputs.begin;
      gather.channels = panel.outputs.size();
      target().kernels.bytes.interleave(gather);
      kernels::WordDotArgs args = filters().args_for(panel, bias);
      args.input = memory.words.data();
      args.depth_offsets = memory.depth;
      args.output_stride = run.strides[0];
      const int64_t* pixels = memory.pixels.data();
      runs.for_each([&](const auto& offsets) {
        args.row_offsets = {std::exchange(pixels, pixels + run.size),
                            static_cast<std::size_t>(run.size)};
        args.output = address(args, operands.output, offsets[0] + panel.outputs.begin);
        filters().product().depthwise(args);
      });
    });
  }

  ir::WindowAxis window_;  // Along a row.
  Box tap_rows_;           // The rest of the window.
  int64_t pitch_;          // The bytes of one column's words.
  int64_t room_;           // The columns that a block may span, over all of its rows.
};

}  // namespace

WordFilters::WordFilters(const Target& target, WordWeights weights,
                         std::span<const std::int32_t> bias, int usual_zero_point,
                         const kernels::ByteFinish& finish)
    : target_(target),
      weights_(std::move(weights)),
      zero_point_(usual_zero_point),
      bias_(place_of(std::ssize(bias))),
      finish_(finish) {
  for (int64_t filter = 0; filter < std::ssize(bias); ++filter)
    bias_[place_of(filter)] = bias[filter];
  shift_bias(bias_, zero_point_ - product().input_offset);
}

const kernels::ByteKernels::Product& WordFilters::product() const {
  const kernels::ByteKernels& kernels = target_.kernels.bytes;
  return weights_.order().per_word == 2 ? kernels.of_pairs : kernels.of_quads;
}

int64_t WordFilters::place_of(int64_t filter) const {
  const int64_t size = weights_.filters().sizes().filters;
  return filter / size * round_up(size, target_.lanes()) + filter % size;
}

void WordFilters::shift_bias(std::span<std::int32_t> bias, int by) const {
  const int64_t size = weights_.filters().sizes().filters;
  for (int64_t first = 0; first < std::ssize(weights_.sums()); first += size) {
    const std::span group = bias.subspan(place_of(first), size);
    std::ranges::transform(
        group, weights_.sums().subspan(first, size), group.begin(),
        [&](std::uint32_t start, std::uint32_t sum) { return start - by * sum; });
  }
}

const std::int32_t* WordFilters::bias_for(int zero_point, std::span<std::int32_t> memory) const {
  if (zero_point == zero_point_) return bias_.data();
  std::ranges::copy(bias_, memory.begin());
  shift_bias(memory, zero_point - zero_point_);
  return memory.data();
}

kernels::WordDotArgs WordFilters::args_for(const Filters::Panel& panel,
                                           const std::int32_t* bias) const {
  return {.weights = panel.weights,
          .first_column = panel.group == 0 ? panel.outputs.begin : place_of(panel.outputs.begin),
          .columns = panel.outputs.size(),
          .bias = bias,
          .finish = &finish_};
}

WordOrder word_order(const ir::Window& window, int64_t groups, std::span<const int64_t> weights,
                     int64_t per_word) {
  const int64_t channels = weights[1];
  const int64_t taps = checked_product(weights.subspan(2));
  if (window.empty() || taps == 0) return {per_word, false, taps, channels};
  if (groups > 1 && groups == weights[0] && channels == 1) {
    return {per_word, true, weights.back(), taps / weights.back()};
  }
  // Few channels leave words half empty, unless a row of taps is one run.
  const bool joins_taps = groups == 1 && window.back().dilation == 1 && channels % per_word != 0;
  const int64_t run_taps = joins_taps ? weights.back() : 1;
  return {per_word, false, taps / run_taps, run_taps * channels};
}

std::unique_ptr<ConvAlgorithm> make_word_product(const Target& target, const Geometry& geometry,
                                                 const WordFilters& filters) {
  if (filters.weights().order().is_depthwise)
    return std::make_unique<DepthwiseWords>(target, geometry, filters);
  return std::make_unique<DenseWords>(target, geometry, filters);
}

}  // namespace swath::lower
