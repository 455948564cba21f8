// Every rule, by the file that defines it. Each definition states its algebra, and optimize.cpp
// says when it runs.
#pragma once

#include <optional>

#include "passes/rewriter.h"

namespace swath::passes {

// activations.cpp
std::optional<Value> drop_neutral_operand(Rewriter& graph, Value value);
std::optional<Value> square_by_multiplying(Rewriter& graph, Value value);
std::optional<Value> merge_clamps(Rewriter& graph, Value value);
std::optional<Value> recognize_leaky_relu(Rewriter& graph, Value value);
std::optional<Value> recognize_self_gating(Rewriter& graph, Value value);

// normalization.cpp
std::optional<Value> recognize_normalize(Rewriter& graph, Value value);
std::optional<Value> normalize_before_reshape(Rewriter& graph, Value value);
std::optional<Value> scale_and_shift_at_once(Rewriter& graph, Value value);

// views.cpp
std::optional<Value> merge_slices(Rewriter& graph, Value value);
std::optional<Value> join_adjacent_slices(Rewriter& graph, Value value);
std::optional<Value> reshape_instead_of_transpose(Rewriter& graph, Value value);
std::optional<Value> pointwise_before_reshape(Rewriter& graph, Value value);
std::optional<Value> drop_round_trip(Rewriter& graph, Value value);
std::optional<Value> drop_unit_axes(Rewriter& graph, Value value);
std::optional<Value> slide_along_longer_axis(Rewriter& graph, Value value);

// layout.cpp: a rule for one sweep over `source`.
Rule sink_transposes(const ir::Graph& source);

// quantized.cpp
bool is_quantized(const ir::Graph& graph);
std::optional<Value> sink_dequantize(Rewriter& graph, Value value);
std::optional<Value> convolve_integers(Rewriter& graph, Value value);
std::optional<Value> add_integer_bias(Rewriter& graph, Value value);
std::optional<Value> requantize(Rewriter& graph, Value value);
std::optional<Value> simplify_dequantize(Rewriter& graph, Value value);
std::optional<Value> pool_unsigned(Rewriter& graph, Value value);

// tables.cpp
std::optional<Value> tabulate(Rewriter& graph, Value value);

// splits.cpp
Rule split_at_source(const ir::Graph& source);
std::optional<Value> activate_before_joining(Rewriter& graph, Value value);

// shuffles.cpp
Rule fold_shuffles(const ir::Graph& source);

// conv_weights.cpp
std::optional<Value> convolve_instead_of_matmul(Rewriter& graph, Value value);
std::optional<Value> fold_affine_before_conv(Rewriter& graph, Value value);
std::optional<Value> fold_affine_after_conv(Rewriter& graph, Value value);
std::optional<Value> convolve_instead_of_affine(Rewriter& graph, Value value);

// conv_fusion.cpp
std::optional<Value> fuse_gate(Rewriter& graph, Value value);
std::optional<Value> fuse_epilogue(Rewriter& graph, Value value);

// padding.cpp
std::optional<Value> reshape_before_pad(Rewriter& graph, Value value);
std::optional<Value> fold_crop_into_conv(Rewriter& graph, Value value);
std::optional<Value> fold_pad_into_conv(Rewriter& graph, Value value);
std::optional<Value> fold_pad_into_average(Rewriter& graph, Value value);

// pooling.cpp
std::optional<Value> narrow_before_averaging(Rewriter& graph, Value value);
std::optional<Value> average_before_mixing(Rewriter& graph, Value value);
std::optional<Value> reduce_rows_first(Rewriter& graph, Value value);

}  // namespace swath::passes
