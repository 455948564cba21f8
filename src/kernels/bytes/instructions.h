// The integer instructions that Highway 1.0 lacks, for each target.
//
// Those of extensions (VNNI, VBMI and Arm's dot product) are inline assembly, so that a target's
// code compiles once whether or not the CPU has them.

#pragma once

#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

using Ints = hn::Vec<Integers>;

#if HWY_ARCH_X86

#if HWY_TARGET == HWY_AVX3
#define SWATH_X86(name) _mm512_##name
#elif HWY_TARGET == HWY_AVX2
#define SWATH_X86(name) _mm256_##name
#else
#define SWATH_X86(name) _mm_##name
#endif

struct Pairs {
  static constexpr int kInputOffset = 0;
  HWY_INLINE static Ints multiply_add(Ints inputs, Ints weights, Ints sums) {
    // Left alone, the compiler delays these additions, and moves their sums between registers.
    const auto products = SWATH_X86(madd_epi16)(inputs.raw, weights.raw);
#if HWY_TARGET == HWY_SSE4
    asm("paddd %1, %0" : "+x"(sums.raw) : "x"(products));
#else
    asm("vpaddd %1, %0, %0" : "+v"(sums.raw) : "v"(products));
#endif
    return sums;
  }
};

struct Quads {
  static constexpr int kInputOffset = 0;
  HWY_INLINE static Ints multiply_add(Ints inputs, Ints weights, Ints sums) {
#if HWY_TARGET == HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(inputs.raw), "v"(weights.raw));
#else
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(inputs.raw), "x"(weights.raw));
#endif
    return sums;
  }
};

// To the nearest, with ties to even. A value far below the range saturates, but none above it.
HWY_INLINE Ints nearest_integers(Vector values) { return {SWATH_X86(cvtps_epi32)(values.raw)}; }

// saturate(value + zero_point). Each 16 bytes of the result take four lanes of each vector in turn.
HWY_INLINE Bytes pack_by_blocks(const Ints (&values)[4], int zero_point) {
  const auto offset = hn::Set(hn::Repartition<std::int16_t, ByteTag>{}, zero_point).raw;
  const auto half = [&](int first) {
    const auto narrow = SWATH_X86(packs_epi32)(values[first].raw, values[first + 1].raw);
    return SWATH_X86(adds_epi16)(narrow, offset);
  };
  return {SWATH_X86(packus_epi16)(half(0), half(2))};
}

#undef SWATH_X86

#else

struct Pairs {
  static constexpr int kInputOffset = 0;
  HWY_INLINE static Ints multiply_add(Ints inputs, Ints weights, Ints sums) {
    const auto firsts = [](Ints words) { return vmovn_s32(words.raw); };
    const auto seconds = [](Ints words) { return vshrn_n_s32(words.raw, 16); };
    const auto half = vmlal_s16(sums.raw, firsts(inputs), firsts(weights));
    return Ints(vmlal_s16(half, seconds(inputs), seconds(weights)));
  }
};

struct Quads {
  static constexpr int kInputOffset = 128;  // Both of sdot's operands are signed.
  HWY_INLINE static Ints multiply_add(Ints inputs, Ints weights, Ints sums) {
    const Ints centred = inputs ^ hn::BitCast(Integers{}, hn::Set(ByteTag{}, kInputOffset));
    asm(".arch armv8.2-a+dotprod\n sdot %0.4s, %1.16b, %2.16b"
        : "+w"(sums.raw)
        : "w"(centred.raw), "w"(weights.raw));
    return sums;
  }
};

HWY_INLINE Ints nearest_integers(Vector values) { return Ints(vcvtnq_s32_f32(values.raw)); }

HWY_INLINE Bytes pack_by_blocks(const Ints (&values)[4], int zero_point) {
  const auto half = [&](int first) {
    const auto narrow = vqmovn_high_s32(vqmovn_s32(values[first].raw), values[first + 1].raw);
    return vqaddq_s16(narrow, vdupq_n_s16(zero_point));
  };
  return Bytes(vqmovun_high_s16(vqmovun_s16(half(0)), half(2)));
}

#endif

// The upper half of each 64-bit lane of `even` and of `odd`, in turn.
HWY_INLINE Ints upper_halves(Ints even, Ints odd) {
#if HWY_TARGET == HWY_AVX3
  constexpr __mmask16 kEvenLanes = 0x5555;
  return {_mm512_mask_shuffle_epi32(odd.raw, kEvenLanes, even.raw, _MM_PERM_DDBB)};
#else
  return hn::OddEven(odd, hn::DupOdd(even));
#endif
}

// A table of 256 bytes, in registers.
class ByteTable {
 public:
  HWY_INLINE explicit ByteTable(const Byte* table) {
    unrolled<kParts>(
        [&](auto part) { parts_[part] = hn::LoadDup128(ByteTag{}, table + 16 * part); });
  }

  HWY_INLINE Bytes operator()(Bytes indices) const {
    return find<0, kParts>(indices, indices & hn::Set(ByteTag{}, 15));
  }

 private:
  static constexpr int kParts = 16;

  // Each upper bit of an index chooses between two halves of the parts.
  template <int kFirst, int kCount>
  HWY_INLINE Bytes find(Bytes indices, Bytes within) const {
    if constexpr (kCount == 1) {
      return hn::TableLookupBytes(parts_[kFirst], within);
    } else {
      constexpr int kHalf = kCount / 2;
      return hn::IfThenElse(hn::TestBit(indices, hn::Set(ByteTag{}, 16 * kHalf)),
                            find<kFirst + kHalf, kHalf>(indices, within),
                            find<kFirst, kHalf>(indices, within));
    }
  }

  Bytes parts_[kParts];
};

#if HWY_TARGET == HWY_AVX3
// The same in four registers, on a CPU with VBMI.
class WideByteTable {
 public:
  HWY_INLINE explicit WideByteTable(const Byte* table) {
    unrolled<4>([&](auto part) { parts_[part] = hn::LoadU(ByteTag{}, table + kByteLanes * part); });
  }

  HWY_INLINE Bytes operator()(Bytes indices) const {
    const auto in_half = [&](int first) {
      Bytes found = indices;
      asm("vpermi2b %2, %1, %0"
          : "+v"(found.raw)
          : "v"(parts_[first].raw), "v"(parts_[first + 1].raw));
      return found;
    };
    return hn::IfThenElse(hn::TestBit(indices, hn::Set(ByteTag{}, 0x80)), in_half(2), in_half(0));
  }

 private:
  Bytes parts_[4];
};
#endif

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
