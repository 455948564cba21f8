// Copies between any two layouts, and the stages that do nothing else.
#pragma once

#include <memory>

#include "ir/ops/moving.h"
#include "lower/target.h"

namespace swath::lower {

// These take views of float32, or of any other elements of four bytes, or with kernels::Byte of
// one.
template <typename T = float>
Work copy_work(const Target& target, const Box& box);

template <typename T = float>
void copy_box(const Target& target, const Box& box, const View& from, const View& to);

// Copies the part of `box` that is in `present`, and fills the rest with `padding`.
template <typename T = float>
void copy_padded(const Target& target, const Box& box, const Box& present, const View& from,
                 const View& to, std::type_identity_t<T> padding);

// Calls `visit` with boxes that cover what `inside` leaves of `box`, peeling one axis after
// another.
template <typename Visit>
void for_each_border(const Box& box, const Box& inside, const Visit& visit) {
  if (inside.size() == 0) return visit(box);
  Box rest = box;
  for (int axis = 0; axis < box.rank(); ++axis) {
    for (const Range side :
         {Range{box[axis].begin, inside[axis].begin}, {inside[axis].end, box[axis].end}}) {
      if (!side.empty()) visit(rest.with(axis, side));
    }
    rest[axis] = inside[axis];
  }
}

// Where the input of a Pad lies in its output, and a view of it under the indices there.
Box padded_place(const ir::Pad& op, const Shape& input);
View shifted_to(View input, const Box& place);

// For elements of any size.
void copy_elements(const Target& target, std::size_t element_bytes, const Box& box,
                   const View& from, const View& to);

// Runs a kernel that converts elements of one size to those of another.
void convert_box(void (*kernel)(const kernels::ConvertArgs&), kernels::ConvertArgs args,
                 const Box& box, const View& from, int64_t from_bytes, const View& to,
                 int64_t to_bytes);

std::unique_ptr<Stage> make_copy(const Target& target, DType dtype);

// For Pad::Mode::kConstant, in float32 or uint8.
std::unique_ptr<Stage> make_constant_pad(const Target& target, const ir::Pad& op, DType dtype,
                                         const Shape& input);

}  // namespace swath::lower
