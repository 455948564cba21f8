// A convolution's weights, packed in the order in which the kernels read them.
#pragma once

#include <memory>

#include "lower/target.h"

namespace swath::lower {

// Stored as [group][panel][tap][channel][filter]. A panel holds up to `width` filters, and is
// padded with zeros to whole vectors.
class Filters {
 public:
  struct Sizes {
    int64_t groups = 1;
    int64_t filters = 0;  // In one group.
    int64_t taps = 0;
    int64_t channels = 0;
    int64_t width = 0;
  };

  struct Panel {
    Range outputs;  // Counted over all groups.
    int64_t group = 0;
    int64_t pitch = 0;  // From one channel's weights to the next's.
    float* weights = nullptr;
  };

  // Leaves the weights unset.
  Filters(const Target& target, const Sizes& sizes, PagePool& pool);

  // `plain` is [outputs, channels, taps...].
  void pack(const View& plain);
  void unpack(const View& plain) const;

  const Sizes& sizes() const { return sizes_; }
  int64_t depth() const { return sizes_.taps * sizes_.channels; }
  bool are_finite() const { return are_finite_; }

  // The panel that starts at this output channel.
  Panel panel(int64_t output) const {
    const int64_t group = output / sizes_.filters;
    const int64_t filter = output - group * sizes_.filters;
    const int64_t count = std::min(sizes_.width, sizes_.filters - filter);
    return {.outputs = {output, output + count},
            .group = group,
            .pitch = round_up(count, target_.lanes()),
            .weights = data() + (group * padded_filters() + filter) * depth()};
  }

  template <typename Visit>
  void for_each_panel(Range outputs, const Visit& visit) const {
    for (int64_t output = outputs.begin; output < outputs.end;) {
      const Panel next = panel(output);
      visit(next);
      output = next.outputs.end;
    }
  }

  // Whether `upcoming` will take from the lookahead, which it does if the weights stay cached.
  bool looks_ahead(const runtime::Lookahead& lookahead) const {
    return stay_cached_ && !lookahead.empty();
  }

  // What a dot of `rows` over `count` weights should fetch: as many more from `next` on, or where
  // those are cached, as much of the lookahead as can arrive in the time.
  std::span<const float> upcoming(const float* next, int64_t count, int64_t rows,
                                  runtime::Lookahead& lookahead) const;

  // The vectors across the panels that hold these outputs.
  int64_t vectors_for(Range outputs) const;

 private:
  int64_t padded_filters() const { return round_up(sizes_.filters, target_.lanes()); }
  float* data() const { return reinterpret_cast<float*>(memory_.get()); }

  // The panel, under the indices of the plain weights.
  View view_of(const Panel& panel, const Layout& plain) const;

  const Target& target_;
  Sizes sizes_;
  int64_t size_;
  bool stay_cached_;
  std::shared_ptr<std::byte> memory_;
  bool are_finite_ = true;
};

}  // namespace swath::lower
