// What the engine knows about the machine. Everything here is read, and nothing is timed.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/arithmetic.h"

namespace swath::platform {

// On each architecture, a later set is the faster.
enum class InstructionSet : std::uint8_t {
  kBaseline,
  kAvx2,
  kAvxVnni,   // AVX2, with a dot product of bytes.
  kAvx512Bw,  // Without one,
  kAvx512,    // and with one.
  kArmv8,     // NEON without one,
  kNeon,      // and with one.

  // Neither of these is a default, since the tile code has never run on hardware.
  kAmx,      // AVX-512 with matrix tiles.
  kAmxTwin,  // The default set with those tiles in software: slow, and for tests.
};

inline constexpr std::size_t kInstructionSetCount =
    static_cast<std::size_t>(InstructionSet::kAmxTwin) + 1;

std::string_view name_of(InstructionSet set);

// The value of SWATH_ISA, or nothing.
std::string_view requested_cap();

// The sets that this CPU runs, the default last. AMX is among them only if it is the requested cap.
std::vector<InstructionSet> available_instruction_sets();

// The best available set that `cap` allows. A cap is a value of SWATH_ISA; an empty one gives the
// default.
InstructionSet best_instruction_set(std::string_view cap);

// Bytes of data cache that one core can use.
struct Caches {
  int64_t level1 = 0;
  int64_t level2 = 0;
};

Caches caches();

// The cores that this process may run on, and has the quota to keep busy.
int usable_cores();

}  // namespace swath::platform
