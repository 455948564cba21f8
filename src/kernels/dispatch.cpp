#include "kernels/kernels.h"

#include <array>

namespace swath::kernels {

// Each of these is table.cpp, compiled for one target.
// clang-format off
namespace baseline { Kernels table(bool extended, Tiles tiles); }
namespace avx2 { Kernels table(bool extended, Tiles tiles); }
namespace avx512 { Kernels table(bool extended, Tiles tiles); }
namespace neon { Kernels table(bool extended, Tiles tiles); }
// clang-format on

namespace {

using platform::InstructionSet;

Kernels table_of(InstructionSet set, Tiles tiles) {
  using enum InstructionSet;
  if (set == kAmxTwin) return table_of(platform::best_instruction_set(""), Tiles::kSoftware);
#ifdef __aarch64__
  return neon::table(set == kNeon, tiles);
#else
  if (set == kAmx) return avx512::table(true, Tiles::kHardware);
  if (set == kAvx512 || set == kAvx512Bw) return avx512::table(set == kAvx512, tiles);
  if (set == kAvxVnni || set == kAvx2) return avx2::table(set == kAvxVnni, tiles);
  return baseline::table(false, tiles);
#endif
}

}  // namespace

const Kernels& kernels_for(InstructionSet set) {
  static const auto kTables = [] {
    std::array<Kernels, platform::kInstructionSetCount> tables;
    for (std::size_t i = 0; i < tables.size(); ++i) {
      tables[i] = table_of(static_cast<InstructionSet>(i), Tiles::kNone);
      tables[i].name = name_of(static_cast<InstructionSet>(i));
    }
    return tables;
  }();
  return kTables.at(static_cast<std::size_t>(set));
}

}  // namespace swath::kernels
