#include <cstdlib>

#include "api/engine.h"
#include "base/errors.h"
#include "import/import.h"

namespace swath {
namespace {

constexpr int kMaxThreads = 1024;

int thread_count(const Options& options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw bad_argument("threads must be between 0 and {}, not {}", kMaxThreads, options.threads);
  }
  return options.threads > 0 ? options.threads : platform::usable_cores();
}

lower::Target target_for(const Options& options) {
  const char* const cap = std::getenv("SWATH_ISA");
  const platform::InstructionSet set = platform::best_instruction_set(cap != nullptr ? cap : "");
  return {kernels::kernels_for(set), platform::caches(), options.precision};
}

}  // namespace

Model load(const std::filesystem::path& path, const Options& options) {
  const lower::Target target = target_for(options);
  const int threads = thread_count(options);
  return with_context(
      [&] { return path.string(); },
      [&] {
        return Model(std::make_shared<Model::Engine>(import::from_file(path), target, threads));
      });
}

Model load(std::span<const std::byte> bytes, const Options& options) {
  const lower::Target target = target_for(options);
  const int threads = thread_count(options);
  return Model(std::make_shared<Model::Engine>(import::from_bytes(bytes), target, threads));
}

}  // namespace swath
