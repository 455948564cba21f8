// The tile instructions, and a twin of them in software on which all code above runs on any CPU.
//
// They are inline assembly, since g++'s intrinsics do not say that a tile's load reads memory.
#pragma once

#include <cstdlib>
#include <cstring>

#include "kernels/bytes/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

inline constexpr int kTileCount = 8;

#if HWY_TARGET == HWY_AVX3
struct HardwareTiles {
  // Loading a configuration zeroes every tile, and loading palette 0 releases them.
  static TileConfig exchange_config(const TileConfig& next) {
    TileConfig previous;
    asm volatile("sttilecfg %0" : "=m"(previous) : : "memory");
    asm volatile("ldtilecfg %0" : : "m"(next) : "memory");
    return previous;
  }

  template <int kTile>
  HWY_INLINE void clear() {
    asm volatile("tilezero %%tmm%c0" : : "i"(kTile));
  }

  template <int kTile>
  HWY_INLINE void load(const Byte* rows, int64_t stride) {
    asm volatile("tileloadd (%1,%2,1), %%tmm%c0" : : "i"(kTile), "r"(rows), "r"(stride) : "memory");
  }

  template <int kTile>
  HWY_INLINE void store(Byte* rows, int64_t stride) {
    asm volatile("tilestored %%tmm%c0, (%1,%2,1)"
                 :
                 : "i"(kTile), "r"(rows), "r"(stride)
                 : "memory");
  }

  template <int kSums, int kInputs, int kWeights>
  HWY_INLINE void multiply_pieces() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0"
                 :
                 : "i"(kSums), "i"(kInputs), "i"(kWeights));
  }

  template <int kSums, int kInputs, int kWeights>
  HWY_INLINE void multiply_bytes() {
    asm volatile("tdpbusd %%tmm%c2, %%tmm%c1, %%tmm%c0"
                 :
                 : "i"(kSums), "i"(kInputs), "i"(kWeights));
  }
};
#endif

// Follows the operations in Intel's manual, given the engine's floating-point state. It has only
// tiles of the full size, and aborts where the hardware would fault.
class SoftwareTiles {
 public:
  static TileConfig exchange_config(const TileConfig& next) {
    expect(next.palette <= 1 && next.reserved == TileConfig().reserved);
    for (std::size_t tile = 0; tile < next.rows.size(); ++tile) {
      expect(next.rows[tile] <= (tile < kTileCount ? kTileSide : 0) &&
             next.row_bytes[tile] <= kLineBytes);
      expect((next.rows[tile] == 0) == (next.row_bytes[tile] == 0));
    }
    return std::exchange(config(), next);
  }

  template <int kTile>
  void clear() {
    std::memset(tile(kTile), 0, kTileBytes);
  }

  template <int kTile>
  void load(const Byte* rows, int64_t stride) {
    copy_lines(rows, stride, tile(kTile), kLineBytes);
  }

  template <int kTile>
  void store(Byte* rows, int64_t stride) {
    copy_lines(tile(kTile), kLineBytes, rows, stride);
  }

  template <int kSums, int kInputs, int kWeights>
  void multiply_pieces() {
    add_piece_products(tile(kSums), tile(kInputs), tile(kWeights));
  }

  template <int kSums, int kInputs, int kWeights>
  void multiply_bytes() {
    add_byte_products(tile(kSums), tile(kInputs), tile(kWeights));
  }

 private:
  static TileConfig& config() {
    static thread_local TileConfig current;
    return current;
  }

  static void expect(bool holds) {
    if (!holds) std::abort();
  }

  Byte* tile(int number) {
    expect(config().palette == 1 && config().rows[number] == kTileSide &&
           config().row_bytes[number] == kLineBytes);
    return tiles_[number];
  }

  HWY_NOINLINE static void copy_lines(const Byte* from, int64_t from_stride, Byte* to,
                                      int64_t to_stride) {
    for (int row = 0; row < kTileSide; ++row)
      std::memcpy(to + row * to_stride, from + row * from_stride, kLineBytes);
  }

  // Calls `visit(sums, words)` for each vector of sums, where `words(k)` gives the words of the
  // inputs and the weights that meet in it.
  template <typename Visit>
  HWY_INLINE static void update(Byte* sums, const Byte* inputs, const Byte* weights,
                                const Visit& visit) {
    for (int place = 0; place < kTileBytes; place += kByteLanes) {
      const auto words = [&](int k) {
        std::int32_t input = 0;
        std::memcpy(&input, inputs + place / kLineBytes * kLineBytes + k * kWordBytes, kWordBytes);
        return std::array{splat_int(input),
                          load_ints(weights + k * kLineBytes + place % kLineBytes)};
      };
      hn::StoreU(hn::BitCast(ByteTag{}, visit(load_ints(sums + place), words)), ByteTag{},
                 sums + place);
    }
  }

  // The lower halves of the words have one running sum, and the upper halves another.
  HWY_NOINLINE HWY_FLATTEN static void add_piece_products(Byte* sums, const Byte* inputs,
                                                          const Byte* weights) {
    update(sums, inputs, weights, [](Ints start, const auto& words) {
      const auto lower = [](Ints word) { return hn::BitCast(Floats{}, hn::ShiftLeft<16>(word)); };
      const auto upper = [](Ints word) { return hn::BitCast(Floats{}, word & splat_int(~0xffff)); };
      Vector lowers = zero();
      Vector uppers = zero();
      for (int k = 0; k < kTileSide; ++k) {
        const auto [input, weight] = words(k);
        lowers = hn::MulAdd(lower(input), lower(weight), lowers);
        uppers = hn::MulAdd(upper(input), upper(weight), uppers);
      }
      return hn::BitCast(Floats{}, start) + (lowers + uppers);
    });
  }

  HWY_NOINLINE HWY_FLATTEN static void add_byte_products(Byte* sums, const Byte* inputs,
                                                         const Byte* weights) {
    update(sums, inputs, weights, [](Ints sum, const auto& words) {
      for (int k = 0; k < kTileSide; ++k) {
        const auto [input, weight] = words(k);
        for (int bit = 0; bit < 32; bit += 8) {
          const Ints signed_byte = hn::ShiftRight<24>(hn::ShiftLeftSame(weight, 24 - bit));
          sum += (hn::ShiftRightSame(input, bit) & splat_int(0xff)) * signed_byte;
        }
      }
      return sum;
    });
  }

  Byte tiles_[kTileCount][kTileBytes];
};

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
