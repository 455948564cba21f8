// Between floats and bools: comparing, and selecting by the result.
#include "kernels/bytes/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

HWY_INLINE Vector load_operand(const ChoiceArgs::Operand<float>& operand, int64_t i,
                               const auto& lanes) {
  return operand.repeats ? splat(*operand.data) : lanes.load(operand.data + i);
}

}  // namespace

HWY_FLATTEN void compare(const ChoiceArgs& given) {
  const ChoiceArgs args = given;
  for_each_vector(args.count, [&](int64_t i, const auto& lanes) {
    const Vector x = load_operand(args.x, i, lanes);
    const Vector y = load_operand(args.y, i, lanes);
    const auto holds = args.function == Function::kEqual  ? x == y
                       : args.function == Function::kLess ? x < y
                                                          : x <= y;
    const Ints ones = hn::BitCast(Integers{}, hn::VecFromMask(Floats{}, holds)) & splat_int(1);
    FirstBytes(std::min<int64_t>(args.count - i, kLanes))
        .store(in_order(pack_by_blocks({ones, ones, ones, ones}, 0)),
               static_cast<Byte*>(args.output) + i);
  });
}

HWY_FLATTEN void select(const ChoiceArgs& given) {
  const ChoiceArgs args = given;

  for_each_vector(args.count, [&](int64_t i, const auto& lanes) {
    const Ints bools = args.condition.repeats
                           ? splat_int(*args.condition.data)
                           : widen_first(FirstBytes(std::min<int64_t>(args.count - i, kLanes))
                                             .load(args.condition.data + i));
    lanes.store(hn::IfThenElse(hn::RebindMask(Floats{}, bools == splat_int(0)),
                               load_operand(args.y, i, lanes), load_operand(args.x, i, lanes)),
                static_cast<float*>(args.output) + i);
  });
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
