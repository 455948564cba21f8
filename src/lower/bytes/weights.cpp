#include "lower/bytes/weights.h"

#include <algorithm>
#include <utility>

namespace swath::lower {
namespace {

// Calls `visitor` with a pointer to the int8 or uint8 elements.
template <typename Visitor>
auto with_elements(const Tensor& weights, const Visitor& visitor) {
  return weights.dtype() == DType::kInt8 ? visitor(weights.values<std::int8_t>().data())
                                         : visitor(weights.values<std::uint8_t>().data());
}

}  // namespace

template <typename Visit>
void WordWeights::for_each_weight(const Visit& visit) const {
  struct Move {
    int64_t from;
    int64_t to;
  };
  std::vector<Move> moves;
  const int64_t channels = taps_.sizes[1];
  const Box window = Box(taps_.shape()).with(0, {0, 1}).with(1, {0, 1});
  window.for_each_index([&](const Index& tap) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      const int64_t k = std::ssize(moves);
      const int64_t run = order_.is_depthwise ? k % order_.runs : k / order_.run_length;
      const int64_t place = order_.is_depthwise ? k / order_.runs : k % order_.run_length;
      const int64_t word = order_.is_depthwise
                               ? place / order_.per_word * order_.runs + run
                               : run * order_.words_per_run() + place / order_.per_word;
      moves.push_back({taps_.offset_of(tap) + channel * taps_.strides[1],
                       word * order_.per_word + place % order_.per_word});
    }
  });
  const int64_t packed_size = order_.words() * order_.per_word;
  for (int64_t filter = 0; filter < taps_.sizes[0]; ++filter) {
    visit(filter,
          [&, from = filter * taps_.strides[0], to = filter * packed_size](const auto& step) {
            for (const Move& move : moves) step(from + move.from, to + move.to);
          });
  }
}

template <typename Given, typename Packed>
void WordWeights::pack_as(const Given* weights, std::span<const std::int32_t> zero_points) {
  const Shape shape{taps_.sizes[0], order_.words()};
  std::vector<Packed> plain(checked_product(shape) * order_.per_word);
  for_each_weight([&, packed = plain.data()](int64_t filter, const auto& for_each) {
    int64_t sum = 0;
    for_each([&, zero_point = zero_points[filter]](int64_t from, int64_t to) {
      const int weight = weights[from] - zero_point;
      packed[to] = static_cast<Packed>(weight);
      sum += weight;
    });
    sums_.push_back(static_cast<std::int32_t>(sum));
  });
  filters_.pack({plain.data(), Layout::dense(shape)});
}

WordWeights::WordWeights(const Target& target, PagePool& pool, const WordOrder& order,
                         int64_t groups, const Tensor& weights, const Layout& taps,
                         std::span<const std::int32_t> zero_points)
    : order_(order),
      taps_(taps),
      filters_(target, {groups, taps.sizes[0] / groups, 1, order.words(), target.panel_width()},
               pool) {
  with_elements(weights, [&]<typename Given>(const Given* elements) {
    if (order.per_word == kernels::kWordBytes)
      return pack_as<Given, std::int8_t>(elements, zero_points);
    pack_as<Given, std::int16_t>(elements, zero_points);
  });
}

void WordWeights::unpack(Tensor& weights, std::span<const std::int32_t> zero_points) const {
  const Shape shape{taps_.sizes[0], order_.words()};
  std::vector<std::int16_t> pairs(checked_product(shape) * 2);
  filters_.unpack({pairs.data(), Layout::dense(shape)});
  const auto* const quads = reinterpret_cast<const std::int8_t*>(pairs.data());
  auto* const bits = static_cast<std::uint8_t*>(weights.data());
  for_each_weight([&](int64_t filter, const auto& for_each) {
    for_each([&](int64_t from, int64_t to) {
      bits[from] = (order_.per_word == 2 ? pairs[to] : quads[to]) + zero_points[filter];
    });
  });
}

bool fit_in_quads(const Tensor& weights, std::span<const std::int32_t> zero_points) {
  const int64_t depth = weights.size() / std::ssize(zero_points);
  return with_elements(weights, [&]<typename Given>(const Given* filter) {
    return std::ranges::all_of(zero_points, [&](std::int32_t zero_point) {
      const Given* const first = std::exchange(filter, filter + depth);
      if (zero_point == (std::is_signed_v<Given> ? 0 : 128)) return true;
      return std::all_of(first, filter,
                         [&](Given w) { return std::in_range<std::int8_t>(w - zero_point); });
    });
  });
}

}  // namespace swath::lower
