#include "lower/conv/onednn.h"

namespace swath::lower {

bool has_onednn() { return false; }

std::unique_ptr<Stage> make_onednn_conv(const Target& /*target*/, const ir::Conv& /*op*/,
                                        const Tensor& /*weights*/, const float* /*bias*/,
                                        std::span<const Shape> /*inputs*/,
                                        const Shape& /*output*/) {
  return nullptr;
}

}  // namespace swath::lower
