#include "lower/bytes/finish.h"

#include <algorithm>

namespace swath::lower {
namespace {

template <typename T>
const T* unless_all_zero(const std::vector<T>& values) {
  return std::ranges::count(values, 0) == std::ssize(values) ? nullptr : values.data();
}

}  // namespace

PackedFinish::PackedFinish(const Target& target, const ir::Requantization& rule, int64_t groups,
                           int64_t group_size) {
  const int64_t padded = round_up(group_size, target.lanes());
  for (int64_t lane = 0; lane < groups * padded; ++lane) {
    const int64_t channel = lane / padded * group_size + std::min(lane % padded, group_size - 1);
    const int64_t index = rule.size() == 1 ? 0 : channel;
    if (rule.rounding == Rounding::kOnnx) {
      factors_.push_back(rule.factors[index]);
    } else {
      add(rule.multipliers[index], rule.rounding, target.lanes());
    }
  }
  // Ties differ only below zero, which a ReLU takes away.
  const bool needs_ties = rule.low < rule.zero_point;
  finish_ = {
      .scaling = {.factors = factors_.empty() ? nullptr : factors_.data(),
                  .multipliers = multipliers_.empty() ? nullptr : multipliers_.data(),
                  .shifts = shifts_.data(),
                  .offsets = offsets_.data(),
                  .tie_bits = needs_ties ? unless_all_zero(tie_bits_) : nullptr,
                  .left_shifts = unless_all_zero(left_shifts_),
                  .may_overflow = std::ranges::any_of(factors_, [](float x) { return x >= 1; })},
      .zero_point = rule.zero_point,
      .low = static_cast<kernels::Byte>(rule.low),
      .high = static_cast<kernels::Byte>(rule.high)};
}

// Two roundings are one, with a larger offset and one step less for a negative sum:
//   floor((floor((p + 2^30) / 2^31) + 2^(r - 1) - negative) / 2^r)
//     = floor((p + 2^30 + 2^(30 + r) - negative * 2^31) / 2^(31 + r))
// The kernel needs r to be at least one, so the sum is shifted up where it is not.
void PackedFinish::add(ir::FixedPoint multiplier, Rounding rounding, int64_t lanes) {
  // The shifted sum saturates, which only a full multiplier hides.
  while (multiplier.shift >= 0 && multiplier.multiplier != 0 && multiplier.multiplier < 1 << 30) {
    if (multiplier.shift == 0) rounding = Rounding::kTfliteSingle;
    multiplier = {2 * multiplier.multiplier, multiplier.shift - 1};
  }
  const bool rounds_twice = rounding == Rounding::kTflite && multiplier.shift < 0;
  const int right_shift = std::max(-multiplier.shift, 1);
  const int64_t lane = std::ssize(multipliers_) % lanes;
  if (lane == 0) offsets_.resize(offsets_.size() + lanes);
  offsets_[std::ssize(offsets_) - lanes + lane % 2 * lanes / 2 + lane / 2] =
      (int64_t{1} << (30 + right_shift)) + (rounds_twice ? 1 << 30 : 0);
  multipliers_.push_back(multiplier.multiplier);
  shifts_.push_back(right_shift - 1);
  tie_bits_.push_back(rounds_twice ? INT32_MIN : 0);
  // Even after the least of these shifts, any sum but zero saturates.
  constexpr int kSaturatingShift = 16;
  left_shifts_.push_back(std::min(multiplier.shift + right_shift, kSaturatingShift));
}

}  // namespace swath::lower
