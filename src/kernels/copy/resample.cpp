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

}  // namespace

void resample(const ResampleArgs& args) {
  const bool one_whole_row = args.rows.size() == 1 && args.rows.front().weight == 1;
  if (one_whole_row && args.taps_per_pixel == 1) return pick_pixels(args);
  blend_pixels(args);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
