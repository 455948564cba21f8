// Pools and bilinear resizing of bytes.
#include "kernels/bytes/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

template <typename Visit>
HWY_INLINE void for_each_tap(const BytePoolArgs& args, const Byte* first, const Visit& visit) {
  for (const int64_t row : args.row_offsets) {
    for (int64_t tap = 0; tap < args.taps; ++tap) visit(first + row + tap * args.tap_stride);
  }
}

HWY_INLINE Bytes largest(const BytePoolArgs& args, const Byte* first, const FirstBytes& lanes) {
  Bytes most = hn::Zero(ByteTag{});
  for_each_tap(args, first, [&](const Byte* tap) { most = hn::Max(most, lanes.load(tap)); });
  return most;
}

HWY_INLINE Bytes average(const BytePoolArgs& args, const Byte* first, const FirstBytes& lanes) {
  Ints sums[4];
  unrolled<4>([&](auto i) { sums[i] = splat_int(args.start); });
  for_each_tap(args, first, [&](const Byte* tap) {
    Ints values[4];
    unpack_by_blocks(lanes.load(tap), values);
    unrolled<4>([&](auto i) { sums[i] += values[i]; });
  });
  unrolled<4>([&](auto i) { sums[i] = scale(args.finish->scaling, 0, sums[i]); });
  return Packer(*args.finish)(sums);
}

using Tap = ResampleArgs::Tap;

// `at(column, row)` loads a tap's inputs.
template <typename Load>
HWY_INLINE Ints blend_in_float(const Tap* columns, const Tap* rows, const Load& at) {
  Vector sum = zero();
  unrolled<4>([&](auto i) {
    sum += to_floats(at(columns[i / 2], rows[i % 2])) * splat(rows[i % 2].weight) *
           splat(columns[i / 2].weight);
  });
  return hn::ConvertTo(Integers{}, sum + splat(0.5F));
}

template <typename Load>
HWY_INLINE Ints blend_in_fixed_point(const Tap* columns, const Tap* rows, const Load& at) {
  constexpr int kBits = 20;
  Ints sum = splat_int(0);
  unrolled<4>([&](auto i) {
    const auto weight =
        static_cast<std::int32_t>(rows[i % 2].weight * columns[i / 2].weight * (1 << kBits));
    sum += at(columns[i / 2], rows[i % 2]) * splat_int(weight);
  });
  const Ints below = hn::VecFromMask(Integers{}, sum < splat_int(128 << kBits));
  return hn::ShiftRight<kBits>(sum + below + splat_int(1 << (kBits - 1)));
}

}  // namespace

HWY_FLATTEN void pool_bytes(const BytePoolArgs& shared) {
  const BytePoolArgs args = shared;  // A copy, which no store can alias.
  Byte* output = args.output;
  for (const int64_t pixel : args.pixel_offsets) {
    for_each_byte_vector(args.channels, [&](int64_t channel, const FirstBytes& lanes) {
      const Byte* const first = args.input + pixel + channel;
      lanes.store(
          args.finish != nullptr ? average(args, first, lanes) : largest(args, first, lanes),
          output + channel);
    });
    output += args.output_stride;
  }
}

HWY_FLATTEN void resample_bytes(const ByteResampleArgs& shared) {
  const ByteResampleArgs args = shared;  // A copy, which no store can alias.
  if (args.rows.size() == 1) {
    for (Byte* output = args.output; const Tap& tap : args.taps) {
      for_each_byte_vector(args.channels, [&](int64_t channel, const FirstBytes& lanes) {
        lanes.store(lanes.load(args.input + args.rows[0].offset + tap.offset + channel),
                    output + channel);
      });
      output += args.output_stride;
    }
    return;
  }
  const Tap rows[] = {args.rows[0], args.rows[1]};
  for (int64_t channel = 0; channel < args.channels; channel += kLanes) {
    const FirstBytes lanes(std::min<int64_t>(kLanes, args.channels - channel));
    const auto at = [&](const Tap& column, const Tap& row) {
      return widen_first(lanes.load(args.input + row.offset + column.offset + channel));
    };
    for (int64_t pixel = 0; pixel < std::ssize(args.taps) / 2; ++pixel) {
      const Tap* const columns = &args.taps[2 * pixel];
      const Ints value = args.is_fixed_point ? blend_in_fixed_point(columns, rows, at)
                                             : blend_in_float(columns, rows, at);
      lanes.store(in_order(pack_by_blocks({value, value, value, value}, 0)),
                  args.output + pixel * args.output_stride + channel);
    }
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
