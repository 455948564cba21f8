#include "ir/window.h"

#include <algorithm>

namespace swath::ir {

Dim WindowAxis::output_size(const Dim& input) const {
  if (padding != Padding::kExplicit) return ceil_div(input, stride);
  // An overhang is worth up to a stride of extra padding, but not enough to hold a whole window.
  const int64_t overhang =
      keeps_overhang ? std::clamp<int64_t>(span() - 1 - pad_end, 0, stride - 1) : 0;
  return floor_div(input + (pad_begin + pad_end + overhang - span()), stride) + 1;
}

Dim WindowAxis::transposed_output_size(const Dim& input) const {
  return (input - 1) * stride + (span() - pad_begin - pad_end);
}

WindowAxis WindowAxis::resolved(int64_t input) const {
  if (padding == Padding::kExplicit) return *this;
  const int64_t last_start = (ceil_div(input, stride) - 1) * stride;
  const int64_t total = std::max<int64_t>(0, last_start - input + span());
  const int64_t begin = padding == Padding::kSameUpper ? total / 2 : total - total / 2;
  return {taps, stride, dilation, begin, total - begin};
}

Range WindowAxis::taps_inside(int64_t output, Range inputs) const {
  const int64_t start = output * stride - pad_begin;
  const int64_t first = std::clamp<int64_t>(ceil_div(inputs.begin - start, dilation), 0, taps);
  return {first, std::clamp(ceil_div(inputs.end - start, dilation), first, taps)};
}

}  // namespace swath::ir
