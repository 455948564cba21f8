#include "platform/cpu.h"

#include <sched.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "base/errors.h"
#include "platform/cpu_quota.h"

namespace swath::platform {
namespace {

constexpr auto kNames = std::to_array<std::string_view>(
    {"baseline", "avx2", "avxvnni", "avx512bw", "avx512", "armv8", "neon", "amx", "amx-twin"});

int64_t cache_size(int name, int64_t usual_size) {
  const int64_t size = sysconf(name);
  return size > 0 ? size : usual_size;  // Arm boards and some hypervisors do not tell.
}

// Linux gives a process the tiles' large state only on request, which lasts across fork.
bool may_use_tiles() {
#ifdef __x86_64__
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;               // XFEATURE_XTILEDATA
  static const bool kIsGranted = __builtin_cpu_supports("amx-tile") &&
                                 __builtin_cpu_supports("amx-bf16") &&
                                 __builtin_cpu_supports("amx-int8") &&
                                 syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
  return kIsGranted;
#else
  return false;
#endif
}

// The best one last.
std::vector<InstructionSet> vector_sets() {
#ifdef __aarch64__
  std::vector sets{InstructionSet::kArmv8};
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) sets.push_back(InstructionSet::kNeon);
  return sets;
#else
  if (!__builtin_cpu_supports("sse4.2")) throw unsupported("swath needs a CPU with SSE4.2");
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  std::vector sets{InstructionSet::kBaseline};
  if (avx2) sets.push_back(InstructionSet::kAvx2);
  if (avx2 && __builtin_cpu_supports("avxvnni")) sets.push_back(InstructionSet::kAvxVnni);
  if (avx512) sets.push_back(InstructionSet::kAvx512Bw);
  if (avx512 && __builtin_cpu_supports("avx512vnni")) sets.push_back(InstructionSet::kAvx512);
  return sets;
#endif
}

}  // namespace

std::string_view name_of(InstructionSet set) { return kNames.at(static_cast<std::size_t>(set)); }

std::string_view requested_cap() {
  const char* const cap = std::getenv("SWATH_ISA");
  return cap != nullptr ? cap : "";
}

std::vector<InstructionSet> available_instruction_sets() {
  std::vector<InstructionSet> sets = vector_sets();
  sets.insert(sets.begin(), InstructionSet::kAmxTwin);
  if (best_instruction_set(requested_cap()) == InstructionSet::kAmx)
    sets.insert(sets.begin(), InstructionSet::kAmx);
  return sets;
}

InstructionSet best_instruction_set(std::string_view cap) {
  using enum InstructionSet;
  if (!cap.empty() && !std::ranges::contains(kNames, cap))
    throw bad_argument("SWATH_ISA is \"{}\", but must be one of {}", cap, fmt::join(kNames, ", "));
  const std::vector<InstructionSet> sets = vector_sets();
  if (cap == name_of(kAmxTwin)) return kAmxTwin;
  if (cap == name_of(kAmx) && sets.back() == kAvx512 && may_use_tiles()) return kAmx;
  const auto named = std::ranges::find(sets, cap, name_of);
  return named != sets.end() ? *named : sets.back();
}

Caches caches() {
  return {.level1 = cache_size(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
          .level2 = cache_size(_SC_LEVEL2_CACHE_SIZE, 512 << 10)};
}

int usable_cores() {
  cpu_set_t allowed;
  // The call fails where there are more cores than a cpu_set_t holds.
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  static const std::optional<int> kQuota = cpu_quota();
  return std::min(cores, kQuota.value_or(cores));
}

}  // namespace swath::platform
