// Shorthand for the error that the user can mend by changing the command or its input files.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "swath/error.h"

namespace swath::cli {

template <typename... Args>
Error bad_usage(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kBadArgument, fmt::format(format, std::forward<Args>(args)...)};
}

// A comparison found a difference.
struct Departure : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace swath::cli
