#include "kernels/kernels.h"

#include <map>

namespace swath::kernels {

// Each of these is table.cpp, compiled for one target.
// clang-format off
namespace baseline { Kernels table(bool extended); }
namespace avx2 { Kernels table(bool extended); }
namespace avx512 { Kernels table(bool extended); }
namespace neon { Kernels table(bool extended); }
// clang-format on

const Kernels& kernels_for(platform::InstructionSet set) {
  using enum platform::InstructionSet;
  static const auto kTables = [] {
#ifdef __aarch64__
    std::map tables{std::pair(kArmv8, neon::table(false)), {kNeon, neon::table(true)}};
#else
    std::map tables{std::pair(kBaseline, baseline::table(false)),
                    {kAvx2, avx2::table(false)},
                    {kAvxVnni, avx2::table(true)},
                    {kAvx512Bw, avx512::table(false)},
                    {kAvx512, avx512::table(true)}};
#endif
    for (auto& [each, table] : tables) table.name = name_of(each);
    return tables;
  }();
  return kTables.at(set);
}

}  // namespace swath::kernels
