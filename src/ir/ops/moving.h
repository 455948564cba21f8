// Operations that rearrange elements of any type and compute nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/type.h"

namespace swath::ir {

struct Reshape {
  Dims shape;

  bool operator==(const Reshape&) const = default;
};

// Axis i of the output is axis `order[i]` of the input.
struct Transpose {
  std::vector<int> order;

  bool operator==(const Transpose&) const = default;
};

// Element i of an axis is element `start + i * step` of the input. Every axis has an entry.
struct Slice {
  struct Axis {
    Dim start;
    Dim size;
    int64_t step = 1;

    bool operator==(const Axis&) const = default;
  };

  std::vector<Axis> axes;

  bool operator==(const Slice&) const = default;
};

// Repeats axes of size one. `shape` is the output's, and has the input's rank.
struct Broadcast {
  Dims shape;

  bool operator==(const Broadcast&) const = default;
};

struct Concat {
  int axis = 0;

  bool operator==(const Concat&) const = default;
};

// Every axis has an entry. None is negative: cropping is a Slice.
struct Pad {
  enum class Mode : std::uint8_t { kConstant, kEdge, kReflect, kWrap };

  struct Axis {
    Dim begin;
    Dim end;

    bool operator==(const Axis&) const = default;
  };

  std::vector<Axis> axes;
  Mode mode = Mode::kConstant;
  double value = 0;

  bool operator==(const Pad&) const = default;
};

// The axes of the second input, which holds indices, take the place of `axis` in the first.
// A negative index counts from the end.
struct Gather {
  int axis = 0;

  bool operator==(const Gather&) const = default;
};

// The position that a Gather's `index` names on an axis of `size` elements. Throws an Error of kind
// kBadArgument if there is none: `infer` sees no elements, and so cannot check them.
int64_t resolve_index(int64_t index, int64_t size);

// Takes no input, and gives a small integer tensor whose elements depend on input sizes. The
// builder folds operations on these, so that one remains only where a network computes with a size.
struct DimTensor {
  DType dtype = DType::kInt64;
  Shape shape;
  Dims elements;

  bool operator==(const DimTensor&) const = default;
};

}  // namespace swath::ir
