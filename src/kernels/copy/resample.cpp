#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

using Tap = ResampleArgs::Tap;

HWY_FLATTEN void pick_pixels(const ResampleArgs args) {
  const float* const row = args.input + args.rows.front().offset;
  float* output = args.output;
  for (const Tap& tap : args.taps) {
    for_each_vector(args.channels, [&](int64_t channel, const auto& lanes) {
      lanes.store(lanes.load(row + tap.offset + channel), output + channel);
    });
    output += args.output_stride;
  }
}

HWY_FLATTEN void blend_pixels(const ResampleArgs args) {
  float* output = args.output;
  for (int64_t first = 0; first < std::ssize(args.taps); first += args.taps_per_pixel) {
    const std::span<const Tap> taps = args.taps.subspan(first, args.taps_per_pixel);
    for_each_vector(args.channels, [&](int64_t channel, const auto& lanes) {
      Vector sum = zero();
      for (const Tap& row : args.rows) {
        const float* const input = args.input + row.offset + channel;
        for (const Tap& tap : taps) {
          sum = hn::MulAdd(lanes.load(input + tap.offset), splat(row.weight * tap.weight), sum);
        }
      }
      lanes.store(sum, output + channel);
    });
    output += args.output_stride;
  }
}

// Where the inputs lie within one vector, as in enlarging, a shuffle is far quicker than a gather.
HWY_INLINE Vector load_taps(const float* row, const ElementResampleArgs::Taps& taps) {
  const auto offsets = hn::LoadU(Integers{}, taps.offsets.data());
  if (taps.span > kLanes) return hn::GatherIndex(Floats{}, row + taps.least_offset, offsets);
  return hn::TableLookupLanes(FirstLanes(taps.span).load(row + taps.least_offset),
                              hn::IndicesFromVec(Floats{}, offsets));
}

template <typename Args>
bool has_one_whole_row(const Args& args) {
  return args.rows.size() == 1 && args.rows.front().weight == 1;
}

}  // namespace

HWY_FLATTEN void resample_elements(const ElementResampleArgs& given) {
  const ElementResampleArgs args = given;
  const bool only_picks = has_one_whole_row(args) && args.taps_per_element == 1;
  for_each_vector(args.elements, [&](int64_t first, const auto& lanes) {
    const auto own =
        args.taps.subspan(first / kLanes * args.taps_per_element, args.taps_per_element);
    if (only_picks)
      return lanes.store(load_taps(args.input + args.rows[0].offset, own[0]), args.output + first);
    Vector sum = zero();
    for (const Tap& row : args.rows) {
      for (const ElementResampleArgs::Taps& taps : own)
        sum = hn::MulAdd(load_taps(args.input + row.offset, taps),
                         splat(row.weight) * load(taps.weights.data()), sum);
    }
    lanes.store(sum, args.output + first);
  });
}

void resample(const ResampleArgs& args) {
  if (has_one_whole_row(args) && args.taps_per_pixel == 1) return pick_pixels(args);
  blend_pixels(args);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
