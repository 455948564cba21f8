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

// Each of these holds the four inputs around a pixel, times their rows' weights. On Arm, an
// implicit constructor would lack the target that its vectors' constructors need.
class FloatCorners {
 public:
  HWY_INLINE FloatCorners() = default;

  HWY_INLINE void set(int column, Ints upper, Ints lower, const Tap* rows) {
    corners_[column][0] = to_floats(upper) * splat(rows[0].weight);
    corners_[column][1] = to_floats(lower) * splat(rows[1].weight);
  }

  HWY_INLINE Ints blend(const Tap* columns) const {
    const auto term = [&](int i) { return corners_[i / 2][i % 2] * splat(columns[i / 2].weight); };
    return hn::ConvertTo(Integers{}, term(0) + term(1) + term(2) + term(3) + splat(0.5F));
  }

 private:
  Vector corners_[2][2];
};

class FixedPointCorners {
 public:
  HWY_INLINE FixedPointCorners() = default;

  HWY_INLINE void set(int column, Ints upper, Ints lower, const Tap* rows) {
    columns_[column] = upper * weight_of(rows[0]) + lower * weight_of(rows[1]);
  }

  HWY_INLINE Ints blend(const Tap* columns) const {
    const Ints sum = columns_[0] * weight_of(columns[0]) + columns_[1] * weight_of(columns[1]);
    const Ints below = hn::VecFromMask(Integers{}, sum < splat_int(128 << kBits));
    return hn::ShiftRight<kBits>(sum + below + splat_int(1 << (kBits - 1)));
  }

 private:
  static constexpr int kBits = 20;

  HWY_INLINE static Ints weight_of(const Tap& tap) {
    return splat_int(static_cast<std::int32_t>(tap.weight * (1 << kBits / 2)));
  }

  Ints columns_[2];
};

// In enlarging, neighbouring pixels lie between the same columns, which are loaded once for all.
template <typename Corners>
HWY_NOINLINE HWY_FLATTEN void blend_row(const ByteResampleArgs args) {
  const Tap rows[] = {args.rows[0], args.rows[1]};
  for_each_byte_vector(args.channels, [&](int64_t channel, const FirstBytes& lanes) {
    Byte* output = args.output + channel;
    const Tap* const end = args.taps.data() + args.taps.size();
    for (const Tap* columns = args.taps.data(); columns < end;) {
      const int64_t offsets[] = {columns[0].offset, columns[1].offset};
      Corners corners[4];
      unrolled<2>([&](auto column) {
        const Byte* const input = args.input + offsets[column] + channel;
        Ints upper[4];
        Ints lower[4];
        unpack_by_blocks(lanes.load(input + rows[0].offset), upper);
        unpack_by_blocks(lanes.load(input + rows[1].offset), lower);
        unrolled<4>([&](auto i) { corners[i].set(column, upper[i], lower[i], rows); });
      });
      do {
        Ints values[4];
        unrolled<4>([&](auto i) { values[i] = corners[i].blend(columns); });
        lanes.store(pack_by_blocks(values, 0), output);
        output += args.output_stride;
        columns += 2;
      } while (columns < end && columns[0].offset == offsets[0] && columns[1].offset == offsets[1]);
    }
  });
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
  args.is_fixed_point ? blend_row<FixedPointCorners>(args) : blend_row<FloatCorners>(args);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
