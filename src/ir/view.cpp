#include "ir/view.h"

namespace swath::ir {

View::View(const Shape& shape) : axes_(shape.size()) {
  int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    axes_[axis] = {shape[axis], stride};
    stride *= shape[axis];
  }
}

View View::transposed(const Transpose& op) const {
  View result = *this;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    result.axes_[axis] = axes_[op.order[axis]];
  return result;
}

View View::sliced(const Slice& op) const {
  View result = *this;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const int64_t size = op.axes[axis].size.number();
    const int64_t stride = axes_[axis].stride;
    // A start or a step that reaches no element may be anything, and so could overflow.
    if (size > 0) result.start_ += op.axes[axis].start.number() * stride;
    result.axes_[axis] = {size, size > 1 ? op.axes[axis].step * stride : 0};
  }
  return result;
}

View View::broadcast_to(const Shape& shape) const {
  View result = *this;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (axes_[axis].size == 1) result.axes_[axis] = {shape[axis], 0};
  }
  return result;
}

int64_t View::size() const {
  int64_t count = 1;
  for (const Axis& axis : axes_) count = checked_multiply(count, axis.size);
  return count;
}

}  // namespace swath::ir
