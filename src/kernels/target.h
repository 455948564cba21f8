// What every kernel source starts with. The build compiles each once for every target, defining:
//   SWATH_TARGET     the namespace of this copy, which keeps its symbols apart from the others'
//   SWATH_REGISTERS  how many vector registers there are
//
// No -m flag is passed. Only code between HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE may use the
// target's instructions, so a shared inline function is safe on any CPU whichever copy is linked.
// Include everything else before that point.
#pragma once

#include <hwy/highway.h>

#include "kernels/kernels.h"

static_assert(HWY_TARGET == HWY_BASELINE_TARGETS, "Highway chose another target than the build");

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int kRegisters = SWATH_REGISTERS;
inline constexpr int kLanes = HWY_LANES(float);

// With six rows, a tile this wide takes three quarters of the registers. The rest hold one row of
// weights and a broadcast input.
inline constexpr int kPanelVectors = kRegisters / 8;

void dot(const DotArgs& args);
void narrow_dot(const DotArgs& args);
int64_t mark_nonzeros(const MarkArgs& args);
void sparse_dot(const SparseDotArgs& args);
void dot_of_doubles(const DoubleDotArgs& args);
void depthwise(const DepthwiseArgs& args);
void winograd_input(const WinogradInputArgs& args);
bool winograd_output(const WinogradOutputArgs& args);
void winograd_integer_output(const WinogradOutputArgs&, const ByteFinish&, int64_t first_column);
void pointwise(const PointwiseArgs& args);
void compare(const ChoiceArgs&);
void select(const ChoiceArgs&);
void reduce(const ReduceArgs&);
void copy(const CopyArgs& args);
void copy_halves(const CopyArgsOf<std::uint16_t>& args);
void resample(const ResampleArgs& args);
void resample_elements(const ElementResampleArgs&);
void widen_halves(const void* halves, float* floats, int64_t count);
void narrow_to_halves(const float* floats, void* halves, int64_t count);
float multiply_add_loop(int64_t count);
void find(const FindArgs& args);

extern const TileKernels kSoftwareTiles;
extern const TileKernels kHardwareTiles;

extern const ByteKernels::Product kProductOfPairs;
extern const ByteKernels::Product kProductOfQuads;
void interleave_rows(const InterleaveArgs&);
void pool_bytes(const BytePoolArgs&);
void combine(const CombineArgs& args);
void resample_bytes(const ByteResampleArgs&);
void copy_bytes(const CopyArgsOf<Byte>& args);
void widen_bytes(const ConvertArgs& args);
void look_up(const ConvertArgs& args);
void look_up_with_extensions(const ConvertArgs& args);
void quantize(const ConvertArgs& args);
void dequantize(const ConvertArgs& args);
void dequantize_sums(const ConvertArgs& args);

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
