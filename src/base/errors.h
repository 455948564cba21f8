// Shorthand for raising a swath::Error with a formatted message, and for saying where it arose.
#pragma once

#include <utility>

#include "base/format.h"
#include "swath/error.h"

namespace swath {

template <typename... Args>
Error malformed(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kMalformed, formatted(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error unsupported(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kUnsupported, formatted(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error bad_argument(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kBadArgument, formatted(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error past_limit(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kLimit, formatted(format, std::forward<Args>(args)...)};
}

// Calls `work`. An Error that escapes it gets `where()` and a colon in front of its message.
template <typename Where, typename Work>
decltype(auto) with_context(const Where& where, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.kind(), formatted("{}: {}", where(), error.what()));
  }
}

}  // namespace swath
