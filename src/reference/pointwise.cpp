// Pointwise and Cast on whole tensors. scalar.cpp defines the functions themselves.
#include <array>
#include <vector>

#include "reference/families.h"
#include "reference/indexing.h"
#include "reference/scalar.h"

namespace swath::reference {
namespace {

template <typename Wide>
Tensor select(Tensors inputs, const Shape& shape) {
  const std::vector<int64_t> conditions = widen_to<int64_t>(inputs[0], shape);
  std::vector<Wide> values = widen_to<Wide>(inputs[1], shape);
  const std::vector<Wide> others = widen_to<Wide>(inputs[2], shape);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (conditions[i] == 0) values[i] = others[i];
  }
  return ir::narrow(values, inputs[1].dtype(), shape);
}

template <typename Wide>
Tensor map(const ir::Pointwise& op, Tensors inputs, const Shape& shape) {
  std::vector<Wide> values = widen_to<Wide>(inputs[0], shape);
  apply_each(op, values, inputs.subspan(1), shape);
  return ir::narrow(values, ir::is_comparison(op.function) ? DType::kBool : inputs[0].dtype(),
                    shape);
}

}  // namespace

Tensor compute(const ir::Pointwise& op, Tensors inputs, const Shape& shape) {
  if (op.function == Function::kMultiplyAdd) {
    const Tensor product = compute(ir::Pointwise{Function::kMultiply}, inputs.first(2), shape);
    return compute(ir::Pointwise{Function::kAdd}, std::array{product, inputs[2]}, shape);
  }
  return ir::visit_wide_type(inputs.back().dtype(), [&]<typename Wide>(std::type_identity<Wide>) {
    return op.function == Function::kSelect ? select<Wide>(inputs, shape)
                                            : map<Wide>(op, inputs, shape);
  });
}

Tensor compute(const ir::Cast& op, Tensors inputs, const Shape& shape) {
  return ir::visit_wide_type(inputs[0].dtype(), [&]<typename Wide>(std::type_identity<Wide>) {
    return ir::narrow(ir::widen<Wide>(inputs[0]), op.to, shape);
  });
}

}  // namespace swath::reference
