#include "import/suppression.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace swath::import {
namespace {

// Along one axis.
struct Extent {
  float low;
  float high;

  float size() const { return high - low; }
  float overlap(const Extent& other) const {
    return std::max(0.0F, std::min(high, other.high) - std::max(low, other.low));
  }
};

using Rectangle = std::array<Extent, 2>;

Rectangle read_rectangle(const float* box, bool is_centred) {
  const auto extent = [&](float a, float b) {
    return is_centred ? Extent{a - b / 2, a + b / 2} : Extent{std::min(a, b), std::max(a, b)};
  };
  return {extent(box[0], box[2]), extent(box[1], box[3])};
}

float intersection_over_union(const Rectangle& a, const Rectangle& b) {
  const float shared = a[0].overlap(b[0]) * a[1].overlap(b[1]);
  return shared == 0 ? 0
                     : shared / (a[0].size() * a[1].size() + b[0].size() * b[1].size() - shared);
}

}  // namespace

std::vector<int64_t> Suppression::choose(const float* boxes, std::span<const float> scores) const {
  std::vector<int64_t> order;
  for (int64_t box = 0; box < std::ssize(scores); ++box) {
    if (least_score ? scores[box] > *least_score : !std::isnan(scores[box])) order.push_back(box);
  }
  std::ranges::stable_sort(order, std::greater(), [&](int64_t box) { return scores[box]; });
  std::vector<int64_t> kept;
  std::vector<Rectangle> rectangles;
  for (const int64_t box : order) {
    if (std::ssize(kept) >= most_kept) break;
    const Rectangle next = read_rectangle(boxes + 4 * box, is_centred);
    const auto covers = [&](const Rectangle& better) {
      return intersection_over_union(better, next) > most_overlap;
    };
    if (std::ranges::any_of(rectangles, covers)) continue;
    kept.push_back(box);
    rectangles.push_back(next);
  }
  return kept;
}

}  // namespace swath::import
