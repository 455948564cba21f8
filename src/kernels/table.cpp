#include "kernels/target.h"

namespace swath::kernels::SWATH_TARGET {

extern const Kernels kTable;
constinit const Kernels kTable{
    .name = HWY_STR(SWATH_TARGET),
    .lanes = kLanes,
    .panel_vectors = kPanelVectors,
    .dot = dot,
    .narrow_dot = narrow_dot,
    .mark_nonzeros = mark_nonzeros,
    .sparse_dot = sparse_dot,
    .dot_of_doubles = dot_of_doubles,
    .depthwise = depthwise,
    .winograd_input = winograd_input,
    .winograd_output = winograd_output,
    .pointwise = pointwise,
    .reduce = reduce,
    .copy = copy,
    .resample = resample,
    .widen_halves = widen_halves,
    .narrow_to_halves = narrow_to_halves,
    .multiply_add_loop = multiply_add_loop,
};

}  // namespace swath::kernels::SWATH_TARGET
