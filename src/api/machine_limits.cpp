#include "api/machine_limits.h"

#include <chrono>
#include <cstring>
#include <map>
#include <mutex>

#include "platform/cpu.h"

namespace swath {
namespace {

// The best of a few tries is the one that nothing interrupted.
template <typename Work>
double least_seconds(int tries, const Work& work) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (int i = 0; i < tries; ++i) {
    const Clock::time_point start = Clock::now();
    work();
    least = std::min<std::chrono::duration<double>>(least, Clock::now() - start);
  }
  return least.count();
}

// Each thread copies one half of `bytes_each` to the other, over and over.
double measure_copying(platform::ThreadPool& pool, int64_t bytes_each, int64_t rounds) {
  std::vector<std::byte> memory(bytes_each * pool.threads());
  const auto copy = [&](int task, int /*thread*/) {
    std::byte* from = &memory[task * bytes_each];
    std::byte* to = from + bytes_each / 2;
    for (int64_t round = 0; round < rounds; ++round, std::swap(from, to))
      std::memcpy(to, from, bytes_each / 2);
  };
  const double seconds = least_seconds(3, [&] { pool.run(pool.threads(), copy); });
  return static_cast<double>(std::ssize(memory) * rounds) / seconds;
}

}  // namespace

double measure_multiply_adds_per_second(const kernels::Kernels& kernels) {
  constexpr int64_t kCount = 10'000'000;
  return kCount / least_seconds(10, [&] { kernels.multiply_add_loop(kCount); });
}

const Bandwidths& measure_bandwidths(platform::ThreadPool& pool) {
  constexpr int64_t kPastCaches = 128 << 20;
  static std::mutex mutex;
  static std::map<int, Bandwidths> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(pool.threads())) {
    known[pool.threads()] = {.cache = measure_copying(pool, platform::caches().level2 / 2, 500),
                             .memory = measure_copying(pool, kPastCaches / pool.threads(), 1)};
  }
  return known[pool.threads()];
}

}  // namespace swath
