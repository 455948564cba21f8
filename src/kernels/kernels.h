// The table of kernels: the only code that is compiled for each instruction set.
//
// A kernel takes pointers, strides and counts, all in elements. It knows nothing of graphs or
// threads, cannot fail, and touches no byte outside what its arguments describe. Each family's
// header states its contract.
#pragma once

#include <string_view>

#include "kernels/bytes/bytes.h"
#include "kernels/copy/copy.h"
#include "kernels/depthwise/depthwise.h"
#include "kernels/dot/dot.h"
#include "kernels/pointwise/pointwise.h"
#include "kernels/reduce/reduce.h"
#include "kernels/tiles/tiles.h"
#include "kernels/winograd/winograd.h"
#include "platform/cpu.h"

namespace swath::kernels {

enum class Tiles : std::uint8_t { kNone, kSoftware, kHardware };

struct Kernels {
  std::string_view name;
  int lanes = 0;          // Floats in a vector.
  int panel_vectors = 0;  // Vectors across a full panel of packed weights.

  void (*dot)(const DotArgs&) = nullptr;
  void (*narrow_dot)(const DotArgs&) = nullptr;
  int64_t (*mark_nonzeros)(const MarkArgs&) = nullptr;
  void (*sparse_dot)(const SparseDotArgs&) = nullptr;
  void (*dot_of_doubles)(const DoubleDotArgs&) = nullptr;
  void (*depthwise)(const DepthwiseArgs&) = nullptr;
  void (*winograd_input)(const WinogradInputArgs&) = nullptr;
  bool (*winograd_output)(const WinogradOutputArgs&) = nullptr;
  // Of one panel, which starts at `first_column` of the finish.
  void (*winograd_integer_output)(const WinogradOutputArgs&, const ByteFinish&,
                                  int64_t first_column) = nullptr;
  void (*pointwise)(const PointwiseArgs&) = nullptr;
  void (*compare)(const ChoiceArgs&) = nullptr;
  void (*select)(const ChoiceArgs&) = nullptr;
  void (*reduce)(const ReduceArgs&) = nullptr;
  void (*find)(const FindArgs&) = nullptr;
  void (*copy)(const CopyArgs&) = nullptr;
  void (*copy_halves)(const CopyArgsOf<std::uint16_t>&) = nullptr;
  void (*resample)(const ResampleArgs&) = nullptr;
  void (*resample_elements)(const ElementResampleArgs&) = nullptr;

  // Between float16 and float32, rounding to the nearest.
  void (*widen_halves)(const void* halves, float* floats, int64_t count) = nullptr;
  void (*narrow_to_halves)(const float* floats, void* halves, int64_t count) = nullptr;

  ByteKernels bytes;
  TileKernels tiles;  // Empty for an instruction set that has none.

  // Does about `count` vector multiply-adds and nothing else, to measure the machine's limit.
  float (*multiply_add_loop)(int64_t count) = nullptr;
};

const Kernels& kernels_for(platform::InstructionSet set);

}  // namespace swath::kernels
