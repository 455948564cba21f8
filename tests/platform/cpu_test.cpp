#include "platform/cpu.h"

#include "base/throws.h"

namespace swath::platform {
namespace {

TEST(InstructionSet, IsCappedAtAnyThatTheCpuHas) {
  for (const InstructionSet set : available_instruction_sets()) {
    EXPECT_EQ(best_instruction_set(name_of(set)), set);
  }
}

TEST(InstructionSet, IsTheBestUnderNoCapOrOneThatTheCpuLacks) {
  const InstructionSet best = available_instruction_sets().back();
  for (const char* cap : {"", "avx512", "neon"}) EXPECT_EQ(best_instruction_set(cap), best) << cap;
}

TEST(InstructionSet, UsesTilesOnlyOnRequestAndWhereTheyAreGranted) {
  const InstructionSet usual = best_instruction_set("");
  EXPECT_LT(usual, InstructionSet::kAmx);
  EXPECT_THAT(best_instruction_set("amx"), ::testing::AnyOf(usual, InstructionSet::kAmx));
}

TEST(InstructionSet, RefusesAnUnknownCap) {
  EXPECT_THAT([] { best_instruction_set("avx3"); },
              testing::throws(Error::Kind::kBadArgument, "SWATH_ISA is \"avx3\""));
}

TEST(Cpu, HasCoresAndCaches) {
  EXPECT_GE(usable_cores(), 1);
  EXPECT_GT(caches().level1, 0);
  EXPECT_GT(caches().level2, caches().level1);
}

}  // namespace
}  // namespace swath::platform
