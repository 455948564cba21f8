// The vector type of the current target, and the few steps that Highway 1.0 lacks or defines
// differently from one target to the next.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/target.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

using Floats = hn::ScalableTag<float>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;

inline constexpr bool kHasMasks = !HWY_MEM_OPS_MIGHT_FAULT;

HWY_INLINE Vector splat(float value) { return hn::Set(Floats{}, value); }
HWY_INLINE Vector zero() { return hn::Zero(Floats{}); }
HWY_INLINE Vector load(const float* source) { return hn::LoadU(Floats{}, source); }
HWY_INLINE void store(Vector value, float* target) { hn::StoreU(value, Floats{}, target); }

// The same value, in a register. The compiler then neither repeats its load at each use, nor turns
// a walk by a stride into a table of offsets that it has no registers for.
template <typename T>
HWY_INLINE T opaque(T value) {
  if constexpr (!std::is_same_v<T, Vector>) {
    asm("" : "+r"(value));
  } else if constexpr (HWY_ARCH_X86) {
    asm("" : "+v"(value.raw));
  }
  return value;
}

// Where `value` is NaN, so is the result. x86 returns its second operand then.
#if HWY_ARCH_ARM
HWY_INLINE Vector at_least(Vector value, Vector low) {
  return Vector(vmaxq_f32(value.raw, low.raw));
}
HWY_INLINE Vector at_most(Vector value, Vector high) {
  return Vector(vminq_f32(value.raw, high.raw));
}
#else
HWY_INLINE Vector at_least(Vector value, Vector low) { return hn::Max(low, value); }
HWY_INLINE Vector at_most(Vector value, Vector high) { return hn::Min(high, value); }
#endif

HWY_INLINE Vector clamp(Vector value, Vector low, Vector high) {
  return at_most(at_least(value, low), high);
}

// Without masks, setting bits is quicker than choosing lanes.
HWY_INLINE Vector with_nans_of(Vector source, Vector value) {
  if constexpr (kHasMasks) return hn::IfThenElse(source == source, value, source);
  return hn::Or(value, hn::VecFromMask(Floats{}, hn::IsNaN(source)));
}

// Where either operand is NaN, so is the result.
HWY_INLINE Vector maximum(Vector a, Vector b) { return with_nans_of(b, at_least(a, b)); }
HWY_INLINE Vector minimum(Vector a, Vector b) { return with_nans_of(b, at_most(a, b)); }

// Calls `step(index)` for each index below `kCount`, as a constant. Arrays that are indexed only so
// stay in registers.
template <int kCount, typename Step>
HWY_INLINE void unrolled(const Step& step) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) __attribute__((always_inline)) {
    (step(std::integral_constant<int, kIndex>{}), ...);
  }(std::make_integer_sequence<int, kCount>{});
}

using ByteTag = hn::ScalableTag<std::uint8_t>;
using Bytes = hn::Vec<ByteTag>;

inline constexpr int kByteLanes = kLanes * sizeof(float);

// Without masks, fewer bytes than a vector has move in powers of two. These pieces join in
// registers: a load of several recent stores would wait for them to retire.
template <int kBytes = kByteLanes>
HWY_INLINE auto load_pieces(const std::uint8_t* source, int64_t count) {
  constexpr hn::CappedTag<std::uint8_t, kBytes> kAll;
  if constexpr (kBytes == sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    unrolled<3>([&](auto round) {
      constexpr int kPiece = 1 << round;
      if ((count & kPiece) == 0) return;
      std::uint32_t piece = 0;
      std::memcpy(&piece, source + (count & (kBytes - 2 * kPiece)), kPiece);
      word = word << 8 * kPiece | piece;
    });
    return hn::BitCast(kAll, hn::Set(hn::CappedTag<std::uint64_t, 1>{}, word));
  } else {
    constexpr int kHalf = kBytes / 2;
    const auto rest = load_pieces<kHalf>(source + (count & kHalf), count);
    if ((count & kHalf) == 0) return hn::ZeroExtendVector(kAll, rest);
    return hn::Combine(kAll, rest, hn::LoadU(hn::Half<decltype(kAll)>{}, source));
  }
}

HWY_INLINE void store_pieces(Bytes value, void* target, int64_t count) {
  std::uint8_t lanes[kByteLanes];
  hn::StoreU(value, ByteTag{}, lanes);
  unrolled<hwy::CeilLog2(kByteLanes)>([&](auto round) {
    constexpr int kPiece = 1 << round;
    if ((count & kPiece) == 0) return;
    const int64_t first = count & (kByteLanes - 2 * kPiece);
    std::memcpy(static_cast<std::uint8_t*>(target) + first, lanes + first, kPiece);
  });
}

// Kernels take one of these two to move a vector, so that one body serves whole vectors and the end
// of a row alike.
struct AllLanes {
  HWY_INLINE static int64_t count() { return kLanes; }
  HWY_INLINE static Vector load(const float* source) { return SWATH_TARGET::load(source); }
  HWY_INLINE static void store(Vector value, float* target) { SWATH_TARGET::store(value, target); }
  HWY_INLINE static Vector zero_others(Vector value) { return value; }
};

// Touches only the first `count` floats in memory. The other lanes load as zero.
class FirstLanes {
 public:
  HWY_INLINE explicit FirstLanes(int64_t count)
      : count_(static_cast<std::size_t>(count)), mask_(hn::FirstN(Floats{}, count_)) {}

  HWY_INLINE int64_t count() const { return static_cast<int64_t>(count_); }

  HWY_INLINE Vector load(const float* source) const {
    if constexpr (kHasMasks) return hn::MaskedLoad(mask(), Floats{}, source);
    if (count_ == kLanes) return AllLanes::load(source);
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(source);
    return hn::BitCast(Floats{}, load_pieces(bytes, count_ * sizeof(float)));
  }

  HWY_INLINE void store(Vector value, float* target) const {
    if constexpr (kHasMasks) return hn::BlendedStore(value, mask(), Floats{}, target);
    if (count_ == kLanes) return AllLanes::store(value, target);
    store_pieces(hn::BitCast(ByteTag{}, value), target, count_ * sizeof(float));
  }

  HWY_INLINE Vector zero_others(Vector value) const { return hn::IfThenElseZero(mask(), value); }

  HWY_INLINE hn::Mask<Floats> mask() const { return mask_; }

 private:
  std::size_t count_;
  hn::Mask<Floats> mask_;
};

// Calls `step(offset, lanes)` for each vector of a row of `count` floats.
template <typename Step>
HWY_INLINE void for_each_vector(int64_t count, const Step& step) {
  int64_t offset = 0;
  for (; offset + kLanes <= count; offset += kLanes) step(offset, AllLanes{});
  if (offset < count) step(offset, FirstLanes(count - offset));
}

// Calls `step(value)` with `value`, which lies between the bounds, as a constant.
template <int kFirst, int kLast, typename Step>
HWY_INLINE void as_constant(int64_t value, const Step& step) {
  unrolled<kLast - kFirst + 1>([&](auto index) {
    if (value == kFirst + index) step(std::integral_constant<int, kFirst + index>{});
  });
}

// A Finish, held in registers.
class Finisher {
 public:
  HWY_INLINE explicit Finisher(const Finish& finish)
      : residual_(finish.residual), low_(splat(finish.low)), high_(splat(finish.high)) {}

  template <typename Lanes>
  HWY_INLINE Vector operator()(Vector sum, int64_t residual_offset, const Lanes& lanes) const {
    if (residual_ != nullptr) sum += lanes.load(residual_ + residual_offset);
    return clamp(sum, low_, high_);
  }

 private:
  const float* residual_;
  Vector low_;
  Vector high_;
};

// The slowest way to copy.
template <typename T>
void copy_elements(const CopyArgsOf<T> args) {
  for (int64_t row = 0; row < args.rows; ++row) {
    const T* const source = args.source + row * args.source_strides.row;
    T* const target = args.target + row * args.target_strides.row;
    for (int64_t column = 0; column < args.columns; ++column) {
      target[column * args.target_strides.column] = source[column * args.source_strides.column];
    }
  }
}

// Calls `step(first)` for blocks that cover `count`, of which the last may overlap the one before.
template <int kBlock, typename Step>
HWY_INLINE void for_each_block(int64_t count, const Step& step) {
  for (int64_t first = 0; first < count; first += kBlock) step(std::min(first, count - kBlock));
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
