#include "api/options.h"

#include "base/errors.h"
#include "lower/conv/onednn.h"

namespace swath {

int thread_count(const Options& options) {
  constexpr int kMaxThreads = 1024;
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw bad_argument("threads must be between 0 and {}, not {}", kMaxThreads, options.threads);
  }
  return options.threads > 0 ? options.threads : platform::usable_cores();
}

lower::Target target_for(const Options& options) {
  const platform::InstructionSet set = platform::best_instruction_set(platform::requested_cap());
  if (options.memory_limit.value_or(0) < 0) throw bad_argument("memory_limit is negative");
  const bool uses_onednn = options.provider == Provider::kOneDnn;
  if (uses_onednn && !lower::has_onednn()) {
    throw unsupported("this build of swath has no oneDNN: configure it with SWATH_WITH_ONEDNN=ON");
  }
  return {.kernels = kernels::kernels_for(set),
          .caches = platform::caches(),
          .precision = options.precision,
          .onednn_threads = uses_onednn ? thread_count(options) : 0,
          .memory_limit = options.memory_limit};
}

}  // namespace swath
