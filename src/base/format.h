// fmt is used from its headers alone, so each source that called fmt::format would compile all of
// it again. Through this, only one does.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

namespace swath {

std::string format_arguments(fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
std::string formatted(fmt::format_string<Args...> format, Args&&... args) {
  return format_arguments(format, fmt::make_format_args(args...));
}

}  // namespace swath
