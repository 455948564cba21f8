#include "passes/optimize.h"

#include "passes/half_precision.h"
#include "passes/rewriter.h"
#include "passes/rules.h"

namespace swath::passes {
namespace {

std::optional<Value> defer_constant(Rewriter& graph, Value value) {
  if (!graph.is_constant(value)) return std::nullopt;
  return graph.defer(value);
}

}  // namespace

ir::Graph settle_arithmetic(const ir::Graph& graph) {
  ir::Graph result = widen_halves(graph);
  if (is_quantized(result)) {
    result = rewrite(result,
                     {sink_dequantize, convolve_instead_of_matmul, convolve_integers,
                      add_integer_bias, tabulate, requantize},
                     Folding::kAllButDequantize);
    result = rewrite(result, {simplify_dequantize, pool_unsigned, tabulate});
  }

  return result;
}

ir::Graph optimize(const ir::Graph& graph, bool saves_memory) {
  ir::Graph result = settle_arithmetic(graph);

  // Idioms come next, while no transpose or fusion has pulled their pieces apart.
  result = rewrite(result,
                   {drop_neutral_operand, square_by_multiplying, merge_clamps, recognize_leaky_relu,
                    recognize_self_gating, recognize_normalize, normalize_before_reshape,
                    pointwise_before_reshape, convolve_instead_of_matmul});

  result = rewrite(result, {sink_transposes(result)});
  result = rewrite(result, {split_at_source(result)});

  // Folding into weights costs nothing at run time, so it goes before the epilogue.
  result =
      rewrite(result, {drop_round_trip, reshape_instead_of_transpose, merge_slices,
                       join_adjacent_slices, reshape_before_pad, tabulate, fold_crop_into_conv,
                       fold_pad_into_average, fold_pad_into_conv, fold_affine_before_conv,
                       fuse_gate, fold_affine_after_conv, fuse_epilogue, activate_before_joining});

  // Convolutions are complete by now, and no rule touches their weights again.
  result = rewrite(
      result, {narrow_before_averaging, average_before_mixing, drop_unit_axes, defer_constant});

  // What no convolution took in becomes one, and so takes one pass with its activation.
  result = rewrite(result, {convolve_instead_of_affine, fuse_epilogue});

  result = rewrite(result, {fold_shuffles(result)});
  result = rewrite(result, {slide_along_longer_axis, scale_and_shift_at_once});
  if (saves_memory) result = rewrite(result, {reduce_rows_first});
  return rewrite(result, {});
}

}  // namespace swath::passes
