// What each family of operations defines: the type of a result, and a name with attributes.
// op.cpp chooses among these, and validates every result.
#pragma once

#include <span>
#include <string>

#include "ir/op.h"

namespace swath::ir {

using Types = std::span<const Type>;

Type result_type(const Conv& op, Types inputs);
Type result_type(const Pool& op, Types inputs);
Type result_type(const Recur& op, Types inputs);
Type result_type(const MatMul& op, Types inputs);
Type result_type(const Pointwise& op, Types inputs);
Type result_type(const Cast& op, Types inputs);
Type result_type(const Reduce& op, Types inputs);
Type result_type(const Softmax& op, Types inputs);
Type result_type(const Normalize& op, Types inputs);
Type result_type(const Resize& op, Types inputs);
Type result_type(const Reshape& op, Types inputs);
Type result_type(const Transpose& op, Types inputs);
Type result_type(const Slice& op, Types inputs);
Type result_type(const Broadcast& op, Types inputs);
Type result_type(const Concat& op, Types inputs);
Type result_type(const Pad& op, Types inputs);
Type result_type(const Gather& op, Types inputs);
Type result_type(const DimTensor& op, Types inputs);
Type result_type(const Find& op, Types inputs);
Type result_type(const Quantize& op, Types inputs);
Type result_type(const Dequantize& op, Types inputs);
Type result_type(const Lookup& op, Types inputs);
Type result_type(const Combine& op, Types inputs);
Type result_type(const Native& op, Types inputs);

std::string text_of(const Conv& op);
std::string text_of(const Pool& op);
std::string text_of(const Recur& op);
std::string text_of(const MatMul& op);
std::string text_of(const Pointwise& op);
std::string text_of(const Cast& op);
std::string text_of(const Reduce& op);
std::string text_of(const Softmax& op);
std::string text_of(const Normalize& op);
std::string text_of(const Resize& op);
std::string text_of(const Reshape& op);
std::string text_of(const Transpose& op);
std::string text_of(const Slice& op);
std::string text_of(const Broadcast& op);
std::string text_of(const Concat& op);
std::string text_of(const Pad& op);
std::string text_of(const Gather& op);
std::string text_of(const DimTensor& op);
std::string text_of(const Find& op);
std::string text_of(const Quantize& op);
std::string text_of(const Dequantize& op);
std::string text_of(const Lookup& op);
std::string text_of(const Combine& op);
inline std::string text_of(const Native& op) { return op.name; }

}  // namespace swath::ir
