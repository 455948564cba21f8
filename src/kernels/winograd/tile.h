// What the input and output transforms share: applying a constant matrix along each axis of a tile,
// and finding a tile's elements.
#pragma once

#include <cstdint>

#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

// Row `kRow` of the matrix times `values`. Zeros cost nothing, and ones no multiplication, so
// integers pass through matrices of only those.
template <typename Matrix, int kRow, typename Value>
HWY_INLINE Value weighted_sum(const Value (&values)[Matrix::kColumns]) {
  // Starting from a term of weight one saves an operation.
  constexpr int kFirst = [] {
    int first = 0;
    for (int column = 0; column < Matrix::kColumns; ++column) {
      if (Matrix::at(kRow, column) == 1) return column;
      if (Matrix::at(kRow, column) != 0) first = column;
    }
    return first;
  }();
  Value sum = values[kFirst];
  if constexpr (Matrix::at(kRow, kFirst) != 1) sum *= splat(Matrix::at(kRow, kFirst));
  unrolled<Matrix::kColumns>([&](auto column) {
    constexpr float kWeight = column == kFirst ? 0 : Matrix::at(kRow, column);
    if constexpr (kWeight == 1) {
      sum += values[column];
    } else if constexpr (kWeight == -1) {
      sum -= values[column];
    } else if constexpr (kWeight != 0) {
      sum = hn::MulAdd(values[column], splat(kWeight), sum);
    }
  });
  return sum;
}

// Applies the matrix along the middle axis of [kOuter][Matrix::kColumns][kInner].
template <typename Matrix, int kOuter, int kInner, typename Get, typename Put>
HWY_INLINE void transform_axis(const Get& get, const Put& put) {
  unrolled<kOuter * kInner>([&](auto line) {
    constexpr int kAbove = line / kInner;
    constexpr int kBelow = line % kInner;
    decltype(get(0)) values[Matrix::kColumns];
    unrolled<Matrix::kColumns>([&](auto column) {
      values[column] = get((kAbove * Matrix::kColumns + column) * kInner + kBelow);
    });
    unrolled<Matrix::kRows>([&](auto row) {
      put((kAbove * Matrix::kRows + row) * kInner + kBelow, weighted_sum<Matrix, row>(values));
    });
  });
}

// Applies one matrix along each axis, taking elements from `get(index)` and giving the results to
// `put(index, value)`. A 2-D tile loads in its first pass and stores in its second, which keeps the
// fewest values alive.
template <typename Z, typename Y, typename X, typename Get, typename Put>
HWY_INLINE void transform_tile(const Get& get, const Put& put) {
  using Value = decltype(get(0));
  Value after_x[Z::kColumns * Y::kColumns * X::kRows];
  Value after_z[Z::kRows * Y::kColumns * X::kRows];
  transform_axis<X, Z::kColumns * Y::kColumns, 1>(
      get, [&](int index, Value value) { after_x[index] = value; });
  transform_axis<Z, 1, Y::kColumns * X::kRows>(
      [&](int index) { return after_x[index]; },
      [&](int index, Value value) { after_z[index] = value; });
  transform_axis<Y, Z::kRows, X::kRows>([&](int index) { return after_z[index]; }, put);
}

// The elements of a tile of these sizes, in row-major order.
template <int kZ, int kY, int kX>
struct TileElements {
  static constexpr int kCount = kZ * kY * kX;
  static constexpr std::uint64_t kAll = ~std::uint64_t{0} >> (64 - kCount);

  HWY_INLINE static int64_t offset(const TileAddresses& addresses, int index) {
    return index / (kY * kX) * addresses.steps[0] + index / kX % kY * addresses.steps[1] +
           index % kX * addresses.steps[2];
  }

  // One bit for each element that exists.
  HWY_INLINE static std::uint64_t existing(const TileRun& run, int64_t tile) {
    const std::uint64_t row = repeat<kX, 1>(1, run.axes[2], tile);
    const std::uint64_t plane = repeat<kY, kX>(row, run.axes[1], tile);
    return repeat<kZ, kY * kX>(plane, run.axes[0], tile);
  }

 private:
  template <int kSize, int kBits>
  HWY_INLINE static std::uint64_t repeat(std::uint64_t bits, const TileRun::Axis& axis,
                                         int64_t tile) {
    if constexpr (kSize == 1) return bits;
    const int64_t first = axis.first + tile * axis.advance;
    std::uint64_t result = 0;
    unrolled<kSize>([&](auto i) {
      if (axis.valid.contains(first + i * axis.step)) result |= bits << (i * kBits);
    });
    return result;
  }
};

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
