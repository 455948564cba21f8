#pragma once

#include <cstdint>

namespace swath::platform {

// While one lives, its thread rounds to nearest and flushes denormals to zero, which would
// otherwise cost a hundred cycles each. The state that it found is restored.
class ScopedFloatState {
 public:
  ScopedFloatState() : saved_(read()) { write(kEngineState); }
  ~ScopedFloatState() { write(saved_); }
  ScopedFloatState(const ScopedFloatState&) = delete;
  ScopedFloatState& operator=(const ScopedFloatState&) = delete;

 private:
#ifdef __aarch64__
  static constexpr std::uint64_t kEngineState = 1 << 24;  // FPCR.FZ
  static std::uint64_t read() {
    std::uint64_t state = 0;
    asm volatile("mrs %0, fpcr" : "=r"(state));
    return state;
  }
  static void write(std::uint64_t state) { asm volatile("msr fpcr, %0" : : "r"(state)); }
#else
  static constexpr std::uint64_t kEngineState = 0x9FC0;  // MXCSR: FTZ, DAZ, no exception traps.
  static std::uint64_t read() { return __builtin_ia32_stmxcsr(); }
  static void write(std::uint64_t state) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(state)); }
#endif

  std::uint64_t saved_;
};

}  // namespace swath::platform
