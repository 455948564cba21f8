// The limits that keep a small file from asking for endless time or memory. docs/reliability.md
// states them. A fuzzer has lower ones, to spend its time on many models rather than a large one.
#pragma once

#include <cstdint>

namespace swath {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr int kLimitShift = 9;
#else
inline constexpr int kLimitShift = 0;
#endif

// Of any one tensor in a run, whether or not it is ever held whole.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << (36 - 2 * kLimitShift);

// By which a pool's window may outnumber the pixels of its input.
inline constexpr std::int64_t kMaxIdleTaps = std::int64_t{1} << (20 - kLimitShift);

// By which padding may take one image past 16 times its size, for a convolution or a pool.
inline constexpr std::int64_t kMaxPaddingElements = std::int64_t{1} << (28 - kLimitShift);

// That take no room in the file, but are written out: a range, or the start of all variables.
inline constexpr std::int64_t kMaxGeneratedElements = std::int64_t{1} << (27 - kLimitShift);

// Of indices or weights that an operator is expanded with.
inline constexpr std::int64_t kMaxTableEntries = std::int64_t{1} << (24 - kLimitShift);

// In a file, once its functions are expanded.
inline constexpr std::int64_t kMaxNodes = 1'000'000 >> kLimitShift;

// Of graphs and functions inside each other.
inline constexpr int kMaxNesting = 32;

// Of all the loops and branches in one run.
inline constexpr std::int64_t kMaxTrips = 4'000'000 >> kLimitShift;

// Multiply-adds to fold one operation on constants. One that takes more is left to the kernels.
inline constexpr std::int64_t kMaxFoldingSteps = std::int64_t{1} << (28 - kLimitShift);

}  // namespace swath
