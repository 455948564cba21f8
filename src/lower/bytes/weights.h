// An integer convolution's weights, less their zero points, in the words that the kernels multiply.

#pragma once

#include <vector>

#include "lower/conv/filters.h"

namespace swath::lower {

// Which weights share a word. Those of a `run` do, and the run's last word is filled with zeros.
struct WordOrder {
  int64_t per_word = 0;  // Four int8, or two int16.
  // A dense run is the channels of taps that lie side by side in the input. A depthwise
  // one is a column of the window, and its words go by their place in the run and then by column.
  bool is_depthwise = false;
  int64_t runs = 0;
  int64_t run_length = 0;

  int64_t words_per_run() const { return ceil_div(run_length, per_word); }
  int64_t words() const { return runs * words_per_run(); }
};

class WordWeights {
 public:
  // `taps` is a view of `weights` as [outputs, channels, taps...].
  WordWeights(const Target& target, PagePool& pool, const WordOrder& order, int64_t groups,
              const Tensor& weights, const Layout& taps, std::span<const std::int32_t> zero_points);

  // Writes these taps of the weights as they were given.
  void unpack(Tensor& weights, std::span<const std::int32_t> zero_points) const;

  const WordOrder& order() const { return order_; }
  const Filters& filters() const { return filters_; }
  // Of each filter.
  std::span<const std::int32_t> sums() const { return sums_; }

 private:
  // Calls `visit(filter, for_each)`, where `for_each(step)` calls `step(from, to)` with the offsets
  // of each of the filter's weights as given and as plain [filter][word].
  template <typename Visit>
  void for_each_weight(const Visit& visit) const;
  template <typename Given, typename Packed>
  void pack_as(const Given* weights, std::span<const std::int32_t> zero_points);

  WordOrder order_;
  Layout taps_;
  Filters filters_;  // Each word stands where a float would.
  std::vector<std::int32_t> sums_;
};

// Whether each of the int8 or uint8 weights, less its filter's zero point, is an int8.
bool fit_in_quads(const Tensor& weights, std::span<const std::int32_t> zero_points);

}  // namespace swath::lower
