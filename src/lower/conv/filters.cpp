#include "lower/conv/filters.h"

#include <cmath>

#include "lower/copy.h"
#include "lower/cost_model.h"

namespace swath::lower {
namespace {

// A full tile asks for one line in each step, which is about as fast as main memory delivers them.
constexpr int64_t kMultiplyAddsPerLine = 24;

float sum_of(const Target& target, const float* values, int64_t count) {
  float sum = 0;
  target.kernels.reduce({.lines = 1, .runs = 1, .length = count, .input = values, .output = &sum});
  return sum;
}

}  // namespace

Filters::Filters(const Target& target, const Sizes& sizes, PagePool& pool)
    : target_(target),
      sizes_(sizes),
      size_(sizes.groups * padded_filters() * depth()),
      stay_cached_(size_ * kFloatBytes <= CostModel(target.caches).cache_budget() * 3 / 4),
      memory_(pool.allocate(static_cast<std::size_t>(size_ * kFloatBytes))) {}

void Filters::pack(const View& plain) {
  const Box all(plain.layout.shape());
  for_each_panel(all[0], [&](const Panel& panel) {
    const Range padded{panel.outputs.begin, panel.outputs.begin + panel.pitch};
    copy_padded(target_, all.with(0, padded), all.with(0, panel.outputs), plain,
                view_of(panel, plain.layout), 0);
    are_finite_ &= std::isfinite(sum_of(target_, panel.weights, panel.pitch * depth()));
  });
}

void Filters::unpack(const View& plain) const {
  const Box all(plain.layout.shape());
  for_each_panel(all[0], [&](const Panel& panel) {
    copy_box(target_, all.with(0, panel.outputs), view_of(panel, plain.layout), plain);
  });
}

std::span<const float> Filters::upcoming(const float* next, int64_t count, int64_t rows,
                                         runtime::Lookahead& lookahead) const {
  if (looks_ahead(lookahead)) {
    return lookahead.take(rows * count / target_.lanes() * kLineFloats / kMultiplyAddsPerLine);
  }
  return {next, static_cast<std::size_t>(std::min(count, data() + size_ - next))};
}

int64_t Filters::vectors_for(Range outputs) const {
  if (sizes_.groups == 1) return ceil_div(outputs.size(), target_.lanes());
  return ceil_div(outputs.size(), sizes_.filters) * padded_filters() / target_.lanes();
}

View Filters::view_of(const Panel& panel, const Layout& plain) const {
  Layout layout{.rank = plain.rank, .strides = {1, panel.pitch}, .offset = -panel.outputs.begin};
  int64_t stride = sizes_.channels * panel.pitch;
  for (int axis = plain.rank - 1; axis > 1; --axis) {
    layout.strides[axis] = stride;
    stride *= plain.sizes[axis];
  }
  return {panel.weights, layout};
}

}  // namespace swath::lower
