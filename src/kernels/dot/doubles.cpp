#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

constexpr hn::ScalableTag<double> kDoubles;
constexpr int kDoubleLanes = kLanes / 2;
constexpr int kRows = 6;
constexpr int kVectors = 2;

}  // namespace

// A last tile that is short of rows repeats one, and stores it only once.
HWY_FLATTEN void dot_of_doubles(const DoubleDotArgs& args) {
  const int64_t rows = std::ssize(args.row_offsets);
  for (int64_t first = 0; first < rows; first += kRows) {
    const double* inputs[kRows];
    hn::Vec<decltype(kDoubles)> sums[kRows * kVectors];
    unrolled<kRows>([&](auto row) {
      inputs[row] = args.input + args.row_offsets[std::min<int64_t>(first + row, rows - 1)];
    });
    unrolled<kRows * kVectors>(
        [&](auto i) { sums[i] = hn::LoadU(kDoubles, args.bias + i % kVectors * kDoubleLanes); });

    const double* weights = args.weights;
    for (const int64_t offset : args.depth_offsets) {
      unrolled<kRows * kVectors>([&](auto i) {
        sums[i] = hn::MulAdd(hn::Set(kDoubles, inputs[i / kVectors][offset]),
                             hn::LoadU(kDoubles, weights + i % kVectors * kDoubleLanes), sums[i]);
      });
      weights += kLanes;
    }

    double tile[kRows * kLanes];
    unrolled<kRows * kVectors>(
        [&](auto i) { hn::StoreU(sums[i], kDoubles, tile + i * kDoubleLanes); });
    for (int64_t row = first; row < std::min(first + kRows, rows); ++row) {
      std::copy_n(tile + (row - first) * kLanes, args.columns,
                  args.output + row * args.output_stride);
    }
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
