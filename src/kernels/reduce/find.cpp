// The position of each line's extreme: one pass finds its value, and another its place.
#include "kernels/bytes/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

// Integers that are in the order of the elements, with the wanted extreme the greatest.
HWY_INLINE Ints keys_of(const Byte* first, int64_t count, bool finds_least) {
  return widen_first(FirstBytes(count).load(first)) ^ splat_int(finds_least ? -1 : 0);
}

HWY_INLINE Ints keys_of(const float* first, int64_t count, bool finds_least) {
  const Vector values = FirstLanes(count).load(first) * splat(finds_least ? -1 : 1) + zero();
  const Ints bits = hn::BitCast(Integers{}, values);
  const Ints keys = bits ^ (hn::BroadcastSignBit(bits) & splat_int(INT32_MAX));
  return hn::IfThenElse(hn::RebindMask(Integers{}, values == values), keys, splat_int(INT32_MAX));
}

template <typename T>
HWY_FLATTEN void find_in(const FindArgs args) {
  for (int64_t line = 0; line < args.lines; ++line) {
    const T* const input = static_cast<const T*>(args.input) + line * args.input_stride;
    const auto keys_at = [&](int64_t i) {
      const int64_t count = std::min<int64_t>(kLanes, args.length - i);
      return hn::IfThenElse(hn::FirstN(Integers{}, count),
                            keys_of(input + i, count, args.finds_least), splat_int(INT32_MIN));
    };
    Ints best = keys_at(0);
    for (int64_t i = kLanes; i < args.length; i += kLanes) best = hn::Max(best, keys_at(i));
    best = hn::MaxOfLanes(Integers{}, best);

    // Without branches that depend on the data. The wanted place has the greatest mark.
    const Ints flip = splat_int(args.takes_last ? 0 : -1);
    Ints marks = splat_int(INT32_MIN);
    for (int64_t i = 0; i < args.length; i += kLanes) {
      const Ints places = hn::Iota(Integers{}, 0) + splat_int(static_cast<std::int32_t>(i));
      marks = hn::IfThenElse(keys_at(i) == best, hn::Max(marks, places ^ flip), marks);
    }
    args.output[line * args.output_stride] = hn::GetLane(hn::MaxOfLanes(Integers{}, marks) ^ flip);
  }
}

}  // namespace

void find(const FindArgs& args) { args.holds_bytes ? find_in<Byte>(args) : find_in<float>(args); }

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
