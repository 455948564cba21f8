// What the calls that build a graph from their arguments have in common.

#pragma once

#include "base/errors.h"
#include "ir/builder.h"
#include "swath/model.h"

namespace swath {

// Whatever is wrong with a library call is wrong with its arguments.
template <typename Work>
auto blaming_the_caller(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.kind() == Error::Kind::kMalformed ? bad_argument("{}", error.what()) : error;
  }
}

// Each name becomes a new symbol.
inline ir::Dims dims_of(ir::Builder& builder, const std::vector<TensorInfo::Size>& shape) {
  ir::Dims dims;
  for (const TensorInfo::Size& size : shape) {
    const auto* const name = std::get_if<std::string>(&size);
    dims.push_back(name != nullptr ? builder.new_symbol(*name) : std::get<int64_t>(size));
  }
  return dims;
}

}  // namespace swath
