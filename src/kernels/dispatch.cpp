#include "kernels/kernels.h"

namespace swath::kernels {

// Each of these is table.cpp, compiled for one target.
// clang-format off
namespace baseline { extern const Kernels kTable; }
namespace avx2 { extern const Kernels kTable; }
namespace avx512 { extern const Kernels kTable; }
namespace neon { extern const Kernels kTable; }
// clang-format on

const Kernels& kernels_for([[maybe_unused]] platform::InstructionSet set) {
#ifdef __aarch64__
  return neon::kTable;
#else
  if (set == platform::InstructionSet::kAvx512) return avx512::kTable;
  return set == platform::InstructionSet::kAvx2 ? avx2::kTable : baseline::kTable;
#endif
}

}  // namespace swath::kernels
