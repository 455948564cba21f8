// Moves bytes in and out of vectors, and scales int32 sums back to bytes.

#pragma once

#include "kernels/bytes/instructions.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

HWY_INLINE Ints splat_int(std::int32_t value) { return hn::Set(Integers{}, value); }
HWY_INLINE Vector to_floats(Ints values) { return hn::ConvertTo(Floats{}, values); }
HWY_INLINE Ints load_ints(const void* source) {
  return hn::BitCast(Integers{}, hn::LoadU(ByteTag{}, static_cast<const Byte*>(source)));
}

// Touches only the first `count` bytes in memory, or a whole vector if that is fewer.
class FirstBytes {
 public:
  HWY_INLINE explicit FirstBytes(int64_t count)
      : count_(std::min<int64_t>(count, kByteLanes)), mask_(hn::FirstN(ByteTag{}, count_)) {}

  HWY_INLINE bool is_whole() const { return count_ == kByteLanes; }

  HWY_INLINE Bytes load(const void* source) const {
    const auto* const bytes = static_cast<const Byte*>(source);
    if constexpr (kHasMasks) return hn::MaskedLoad(mask_, ByteTag{}, bytes);
    if (count_ == kByteLanes) return hn::LoadU(ByteTag{}, bytes);
    if (count_ == kByteLanes / 2)
      return hn::ZeroExtendVector(ByteTag{}, hn::LoadU(hn::Half<ByteTag>{}, bytes));
    return load_pieces(bytes, count_);
  }

  HWY_INLINE void store(Bytes value, void* target) const {
    auto* const bytes = static_cast<Byte*>(target);
    if constexpr (kHasMasks) return hn::BlendedStore(value, mask_, ByteTag{}, bytes);
    if (count_ == kByteLanes) return hn::StoreU(value, ByteTag{}, bytes);
    if (count_ == kByteLanes / 2) {
      return hn::StoreU(hn::LowerHalf(value), hn::Half<ByteTag>{}, bytes);
    }
    store_pieces(value, bytes, count_);
  }

 private:
  int64_t count_;
  hn::Mask<ByteTag> mask_;
};

// Calls `step(offset, lanes)` for each vector of a row of `count` bytes.
template <typename Step>
HWY_INLINE void for_each_byte_vector(int64_t count, const Step& step) {
  int64_t offset = 0;
  for (; offset + kByteLanes <= count; offset += kByteLanes) step(offset, FirstBytes(kByteLanes));
  if (offset < count) step(offset, FirstBytes(count - offset));
}

// The first quarter of a vector's bytes, one in each lane.
HWY_INLINE Ints widen_first(Bytes bytes) {
  return hn::PromoteTo(Integers{}, hn::LowerHalf(hn::LowerHalf(bytes)));
}

// Undoes `pack_by_blocks`.
HWY_INLINE void unpack_by_blocks(Bytes bytes, Ints (&values)[4]) {
  constexpr hn::Repartition<std::uint16_t, ByteTag> kHalves;
  const auto low = hn::BitCast(kHalves, hn::InterleaveLower(ByteTag{}, bytes, hn::Zero(ByteTag{})));
  const auto high =
      hn::BitCast(kHalves, hn::InterleaveUpper(ByteTag{}, bytes, hn::Zero(ByteTag{})));
  unrolled<2>([&](auto half) {
    const auto words = half == 0 ? low : high;
    values[2 * half] =
        hn::BitCast(Integers{}, hn::InterleaveLower(kHalves, words, hn::Zero(kHalves)));
    values[2 * half + 1] =
        hn::BitCast(Integers{}, hn::InterleaveUpper(kHalves, words, hn::Zero(kHalves)));
  });
}

// From the order of `pack_by_blocks` to one vector after another.
HWY_INLINE Bytes in_order(Bytes by_blocks) {
  if constexpr (kLanes == 4) return by_blocks;
  static constexpr auto kOrder = [] {
    std::array<std::int32_t, kLanes> order{};
    for (int i = 0; i < kLanes; ++i) order[i] = i % (kLanes / 4) * 4 + i / (kLanes / 4);
    return order;
  }();
  const auto order = hn::SetTableIndices(Integers{}, kOrder.data());
  return hn::BitCast(ByteTag{}, hn::TableLookupLanes(hn::BitCast(Integers{}, by_blocks), order));
}

// The last steps of a ByteFinish, on values that have been scaled.
class Packer {
 public:
  HWY_INLINE explicit Packer(const ByteFinish& finish)
      : zero_point_(finish.zero_point),
        low_(hn::Set(ByteTag{}, finish.low)),
        high_(hn::Set(ByteTag{}, finish.high)) {}

  HWY_INLINE Bytes operator()(const Ints (&values)[4]) const {
    return hn::Min(hn::Max(pack_by_blocks(values, zero_point_), low_), high_);
  }

 private:
  int zero_point_;
  Bytes low_;
  Bytes high_;
};

// Past this, a value saturates whatever its zero point.
inline constexpr float kBeyondBytes = 1024;

// What a scaling needs. Each but the last leaves out steps that most layers have no use for.
enum class ScalingKind : std::uint8_t {
  kNone,
  kSmallFactors,
  kMultipliers,
  kMultipliersWithTies,
  kAny
};

HWY_INLINE ScalingKind kind_of(const Scaling& scaling) {
  if (scaling.is_none()) return ScalingKind::kNone;
  if (scaling.may_overflow || scaling.left_shifts != nullptr) return ScalingKind::kAny;
  if (scaling.factors != nullptr) return ScalingKind::kSmallFactors;
  return scaling.tie_bits != nullptr ? ScalingKind::kMultipliersWithTies
                                     : ScalingKind::kMultipliers;
}

template <bool kBreaksTies>
HWY_INLINE Ints multiply_and_shift(const Scaling& scaling, int64_t channel, Ints values) {
  constexpr hn::Repartition<std::int64_t, Integers> kWide;
  constexpr hn::RebindToUnsigned<decltype(kWide)> kWideBits;
  const auto odd_lanes = [&](auto words) {
    return hn::BitCast(Integers{}, hn::ShiftRight<32>(hn::BitCast(kWideBits, words)));
  };
  const Ints multipliers = load_ints(scaling.multipliers + channel);
  const std::int64_t* const offsets = scaling.offsets + channel;
  auto even = hn::MulEven(values, multipliers) + hn::LoadU(kWide, offsets);
  auto odd = hn::MulEven(odd_lanes(values), odd_lanes(multipliers)) +
             hn::LoadU(kWide, offsets + kLanes / 2);
  if constexpr (kBreaksTies) {
    const Ints signs = values & load_ints(scaling.tie_bits + channel);
    even -= hn::BitCast(kWide, hn::OddEven(splat_int(0), signs));
    odd -= hn::BitCast(kWide, odd_lanes(signs));
  }
  return upper_halves(hn::BitCast(Integers{}, even), hn::BitCast(Integers{}, odd)) >>
         load_ints(scaling.shifts + channel);
}

// Scales a vector of the channels from `channel` on.
template <ScalingKind kKind = ScalingKind::kAny>
HWY_INLINE Ints scale(const Scaling& scaling, int64_t channel, Ints values) {
  using enum ScalingKind;
  if constexpr (kKind == kSmallFactors)
    return nearest_integers(to_floats(values) * load(scaling.factors + channel));
  if constexpr (kKind != kAny)
    return multiply_and_shift<kKind == kMultipliersWithTies>(scaling, channel, values);
  if (scaling.factors != nullptr) {
    return nearest_integers(
        hn::Min(to_floats(values) * load(scaling.factors + channel), splat(kBeyondBytes)));
  }
  if (scaling.left_shifts != nullptr) {
    const Ints shift = load_ints(scaling.left_shifts + channel);
    const Ints bound =
        hn::IfThenElse(shift == splat_int(0), splat_int(INT32_MAX), splat_int(1 << 30) >> shift);
    values = hn::Min(hn::Max(values, hn::Not(bound)), bound) << shift;
  }
  return scaling.tie_bits != nullptr ? multiply_and_shift<true>(scaling, channel, values)
                                     : multiply_and_shift<false>(scaling, channel, values);
}

// Finishes up to `kVectors` of one row's sums, however they are scaled, into the elements of
// `output` from `place` on.
template <int kVectors = 4>
HWY_INLINE void finish_sums(const ByteFinish& finish, int64_t first_column, int64_t columns,
                            const Ints* sums, void* output, int64_t place) {
  Byte* const target = static_cast<Byte*>(output) + place * finish.output_bytes();
  Ints scaled[4] = {sums[0], sums[0], sums[0], sums[0]};
  unrolled<kVectors>([&](auto vector) {
    constexpr int64_t kColumn = int64_t{vector} * kLanes;
    if (kColumn >= columns) return;
    const Ints sum = sums[vector];
    if (finish.scaling.is_none()) {
      FirstBytes((columns - kColumn) * kWordBytes)
          .store(hn::BitCast(ByteTag{}, sum), target + kColumn * kWordBytes);
    } else {
      scaled[vector] = scale(finish.scaling, first_column + kColumn, sum);
    }
  });
  if (!finish.scaling.is_none())
    FirstBytes(columns).store(in_order(Packer(finish)(scaled)), target);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
