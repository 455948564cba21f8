#include "kernels/problem.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>

#include "platform/float_state.h"

namespace swath::kernels {

namespace wide_tiles {
Kernels table(bool extended, Tiles tiles);
}  // namespace wide_tiles

namespace {

std::vector<const Kernels*> runnable_tables() {
  std::vector<const Kernels*> tables;
#ifndef __aarch64__
  static const Kernels kWideTiles = wide_tiles::table(false, Tiles::kNone);
  tables.push_back(&kWideTiles);
#endif
  for (const platform::InstructionSet set : platform::available_instruction_sets()) {
    if (kernels_for(set).tiles) continue;  // Its other kernels are those of another set.
    tables.push_back(&kernels_for(set));
    EXPECT_EQ(tables.back()->name, name_of(set));
  }
  return tables;
}

}  // namespace

Problem::~Problem() {
  for (const std::span<std::byte> mapping : mappings_) munmap(mapping.data(), mapping.size());
}

void* Problem::allocate(std::size_t bytes) {
  const int64_t page = getpagesize();
  // At least one page, since qemu refuses to protect none.
  const auto usable = static_cast<std::size_t>(round_up(static_cast<int64_t>(bytes) + 1, page));
  const std::size_t mapped = usable + 2 * page;
  void* const start = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  std::byte* const first =
      mappings_.emplace_back(static_cast<std::byte*>(start), mapped).data() + page;
  if (mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  std::memset(first, 0xFF, usable);
  return first + usable - bytes;
}

std::span<float> Problem::copy_of(std::span<const float> values) {
  const std::span<float> result = buffer<float>(std::ssize(values));
  std::ranges::copy(values, result.begin());
  return result;
}

std::span<Byte> Problem::bytes(int64_t count) {
  const std::span<Byte> result = buffer<Byte>(count);
  for (Byte& value : result) value = static_cast<Byte>(between(0, 255));
  return result;
}

std::span<float> Problem::finite(int64_t count, float low, float high) {
  // One multiplication for each element keeps unoptimised builds and emulators quick.
  auto state = static_cast<std::uint64_t>(between(0, std::numeric_limits<int64_t>::max())) | 1;
  const std::span<float> result = buffer<float>(count);
  float* const data = result.data();
  for (int64_t i = 0; i < count; ++i) {
    state *= 0xD1342543DE82EF95;
    data[i] = low + (high - low) * static_cast<float>(state >> 40) * 0x1p-24F;
  }
  return result;
}

std::span<float> Problem::values(int64_t count, float low, float high) {
  const std::span<float> result = finite(count, low, high);
  for (int64_t left = has_non_finite_ && count > 0 ? between(0, 3) : 0; left > 0; --left) {
    result[between(0, count - 1)] = one_of({kNan, kInfinity, -kInfinity});
  }
  return result;
}

Finish Problem::finish(int64_t residual_size, int64_t residual_stride) {
  return {.residual = chance(0.5) ? values(residual_size).data() : nullptr,
          .residual_stride = residual_stride,
          .low = one_of({-kInfinity, -kInfinity, -0.5F, 0.0F}),
          .high = one_of({kInfinity, 0.75F})};
}

Estimate finished(Estimate sum, const Finish& finish, int64_t residual_offset) {
  if (finish.residual != nullptr) {
    sum.value += finish.residual[residual_offset];
    if (std::isfinite(sum.value))
      sum.tolerance += (std::abs(sum.value) + sum.tolerance) * kRounding;
  }
  return {clamped(sum.value, finish.low, finish.high), sum.tolerance};
}

void for_each_problem(int count, const std::function<void(const Kernels&, Problem&)>& check) {
  const platform::ScopedFloatState float_state;
  for (const Kernels* kernels : runnable_tables()) {
    for (int seed = 0; seed < count && !::testing::Test::HasFailure(); ++seed) {
      SCOPED_TRACE(::testing::Message() << kernels->name << ", seed " << seed);
      Problem problem(seed);
      check(*kernels, problem);
    }
  }
}

}  // namespace swath::kernels
