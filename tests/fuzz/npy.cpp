// Reads any bytes as a .npy file. What is read must come back the same from being written.
#include "npy.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace swath::cli;
  if (!is_npy({data, size})) return -1;
  std::string written;
  try {
    written = encode_npy(decode_npy({data, size}));
  } catch (const swath::Error&) {
    return 0;
  }
  if (encode_npy(decode_npy(written)) != written) std::abort();
  return 0;
}
