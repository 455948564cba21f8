#include "base/element.h"
#include "kernels/vector.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// SSE4 has no instruction for this, and what Highway puts in its place loses NaN and infinity.
constexpr bool kHasConversions = HWY_TARGET != HWY_SSE4;

constexpr hn::Rebind<hwy::float16_t, Floats> kHalves;

}  // namespace

void widen_halves(const void* halves, float* floats, int64_t count) {
  int64_t i = 0;
  for (; kHasConversions && i + kLanes <= count; i += kLanes) {
    const auto* const source = static_cast<const hwy::float16_t*>(halves) + i;
    store(hn::PromoteTo(Floats{}, hn::LoadU(kHalves, source)), floats + i);
  }
  for (; i < count; ++i) floats[i] = static_cast<float>(static_cast<const Float16*>(halves)[i]);
}

void narrow_to_halves(const float* floats, void* halves, int64_t count) {
  int64_t i = 0;
  for (; kHasConversions && i + kLanes <= count; i += kLanes) {
    auto* const target = static_cast<hwy::float16_t*>(halves) + i;
    hn::StoreU(hn::DemoteTo(kHalves, load(floats + i)), kHalves, target);
  }
  for (; i < count; ++i) static_cast<Float16*>(halves)[i] = static_cast<Float16>(floats[i]);
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
