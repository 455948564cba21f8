#include "platform/float_state.h"

#include <gtest/gtest.h>

#include <atomic>
#include <bit>
#include <cfenv>

#include "platform/thread_pool.h"

namespace swath::platform {
namespace {

bool flushes_denormals() {
  const volatile float least_normal = 0x1p-126F;
  return std::bit_cast<std::uint32_t>(least_normal / 2) == 0;
}

bool rounds_upwards() {
  const volatile float one = 1;
  return one + 0x1p-30F > 1;
}

TEST(FloatState, HoldsWithinItsScopeAndThenRestoresTheCallers) {
  std::fesetround(FE_UPWARD);
  {
    const ScopedFloatState state;
    EXPECT_TRUE(flushes_denormals());
    EXPECT_FALSE(rounds_upwards());
  }
  EXPECT_FALSE(flushes_denormals());
  EXPECT_TRUE(rounds_upwards());
  std::fesetround(FE_TONEAREST);
}

TEST(FloatState, HoldsOnWorkers) {
  ThreadPool pool(2);
  std::atomic<bool> worker_ran = false;
  pool.run(2, [&](int, int thread) {
    if (thread == 0) return worker_ran.wait(false);
    EXPECT_TRUE(flushes_denormals());
    worker_ran = true;
    worker_ran.notify_one();
  });
}

}  // namespace
}  // namespace swath::platform
