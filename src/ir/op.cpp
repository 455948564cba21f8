#include "ir/op.h"

#include "base/overloaded.h"
#include "ir/ops/rules.h"

namespace swath::ir {

Type infer(const Op& op, std::span<const Type> inputs) {
  Type type = std::visit([&](const auto& each) { return result_type(each, inputs); }, op);
  validate(type);
  return type;
}

Op evaluate_dims(const Op& op, std::span<const int64_t> symbols) {
  const auto evaluate = [&](auto&... dims) { ((dims = dims.evaluate(symbols)), ...); };
  const Overloaded evaluate_attributes{
      [&](Reshape& reshape) {
        for (Dim& size : reshape.shape) evaluate(size);
      },
      [&](Broadcast& repeat) {
        for (Dim& size : repeat.shape) evaluate(size);
      },
      [&](DimTensor& tensor) {
        for (Dim& element : tensor.elements) evaluate(element);
      },
      [&](Resize& resize) {
        for (Resize::Axis& axis : resize.axes) evaluate(axis.size);
      },
      [&](Slice& slice) {
        for (Slice::Axis& axis : slice.axes) evaluate(axis.start, axis.size);
      },
      [&](Pad& pad) {
        for (Pad::Axis& axis : pad.axes) evaluate(axis.begin, axis.end);
      },
      [](auto& /*without_dims*/) {},
  };
  Op result = op;
  std::visit(evaluate_attributes, result);
  return result;
}

std::string to_string(const Op& op) {
  return std::visit([](const auto& each) { return text_of(each); }, op);
}

}  // namespace swath::ir
